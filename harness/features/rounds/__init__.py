"""A round is a contest with sealed entries. These modules open it, seal for it and close it.

Each step writes all of its files or none, and commits nothing.
"""
