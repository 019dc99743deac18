"""Searches for an input that an entry gets wrong."""
