"""Scorers of the retrieved context."""
