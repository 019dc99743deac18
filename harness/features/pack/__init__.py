"""This folder puts the shortener to work on entries, for `pack` and for `count`."""
