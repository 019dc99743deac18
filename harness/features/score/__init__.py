"""This feature judges a repository, ranks the results and writes the board."""
