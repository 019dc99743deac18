"""Starting repositories and puzzles: `init`, `new` and the importers."""
