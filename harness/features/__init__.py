"""Each folder here is one thing that a user can do, built on the one judge."""
