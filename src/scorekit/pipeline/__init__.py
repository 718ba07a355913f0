"""The four steps of a scorer, and the verdict mechanism on top of them."""
