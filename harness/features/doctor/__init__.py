"""`golf doctor` says what this machine can do, and what a repository still lacks."""
