"""Checking a puzzle, and finding the holes in its cases."""
