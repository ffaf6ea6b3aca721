"""Readers of labelled pictures, as labelling tools save them."""
