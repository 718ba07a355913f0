"""Scorekit beside other tools. Each `with_*` module runs in an environment that has only its own tool."""
