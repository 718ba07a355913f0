"""Runs, scores, errors and text. Nothing here does I/O."""
