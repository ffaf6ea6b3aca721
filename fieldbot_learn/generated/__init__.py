"""Training pictures that are rendered or composed."""
