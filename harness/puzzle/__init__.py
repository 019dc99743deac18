"""This folder reads puzzles from disk, and compares answers. It runs nothing."""
