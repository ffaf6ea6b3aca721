"""A simulated field, camera and vehicle."""
