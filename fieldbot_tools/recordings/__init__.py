"""Bags, videos and picture folders, read as one stream of events."""
