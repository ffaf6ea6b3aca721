"""Finds a camera's lens, mount and delay."""
