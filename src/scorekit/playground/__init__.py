"""The playground: try agents and workflows in a browser, and see their scores."""

from scorekit.playground.app import create_app
from scorekit.playground.server import serve

__all__ = ["create_app", "serve"]
