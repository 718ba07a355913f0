"""Scorers of an agent's tool calls."""
