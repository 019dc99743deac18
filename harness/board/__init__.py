"""The board turns results into ranks, points and history. It judges nothing and reads no disk."""
