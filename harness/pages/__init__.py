"""Markdown and SVG from a board, as pure functions."""
