"""This folder searches for an input that an entry gets wrong."""
