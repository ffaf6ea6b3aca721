"""The machine's place on the globe."""
