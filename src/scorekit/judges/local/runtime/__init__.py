"""Gets the encoder models and runs them, without torch."""
