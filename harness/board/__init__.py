"""From verdicts to ranks, points and history. Knows nothing of running entries."""
