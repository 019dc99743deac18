"""This folder checks a puzzle, and finds the holes in its cases."""
