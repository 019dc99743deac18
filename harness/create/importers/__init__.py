"""Puzzles from other people's formats: read them, draft our files, write all or none."""
