"""Whether an answer says things that the model was never given."""
