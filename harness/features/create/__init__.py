"""These modules make repositories and puzzles: `init`, `upgrade`, `new`, and the importers."""
