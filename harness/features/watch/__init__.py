"""Judging a file at every save."""
