"""Judges a file at every save."""
