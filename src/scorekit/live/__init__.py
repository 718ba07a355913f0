"""Scoring an app's replies in the background."""
