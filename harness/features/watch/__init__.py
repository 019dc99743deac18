"""This folder judges a file at every save."""
