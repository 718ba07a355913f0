"""Scorers of a whole conversation."""
