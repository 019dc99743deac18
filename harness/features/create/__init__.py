"""Making repositories and puzzles: `init`, `new`, and an importer for each format."""
