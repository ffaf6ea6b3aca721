"""The stages of the profiles. Each takes values and a time, and gives values."""
