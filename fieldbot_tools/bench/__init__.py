"""Measurements. Nothing here is asserted in tests: speed depends on the computer."""
