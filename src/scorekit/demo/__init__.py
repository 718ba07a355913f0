"""A help desk for a made-up bicycle shop, with scorers attached."""
