"""Where the film lies, and when to pick it."""
