"""What a pull request would change, read from git without checking it out."""
