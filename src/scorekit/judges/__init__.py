"""Who gives the verdicts: an LLM or the local encoder models."""
