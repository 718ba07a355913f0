"""Scorers that read the answer in code, with no judge."""
