"""Checks a machine or a bag, and says how to mend what it finds."""
