"""What an experiment shows: whether it passes, whether it changed, and how far its scorer agrees with people."""
