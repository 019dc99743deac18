"""Contests with sealed entries: opening a round, sealing an entry, closing the round."""
