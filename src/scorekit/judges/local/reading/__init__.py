"""What can be told about English text from its words, without a model."""
