"""The kinds of question that the local judge answers."""
