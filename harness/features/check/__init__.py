"""What `check` adds to a verdict: an answer to any input, and advice on a failure."""
