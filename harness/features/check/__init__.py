"""This feature adds to a verdict: a place among golfers, advice, and the answer to any input."""
