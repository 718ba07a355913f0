"""Fits and measures the local judge's heads. docs/local-judge.md has the commands."""
