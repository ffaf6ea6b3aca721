"""The last word on the wheels."""
