"""What a case is: its kinds, how an answer is compared, and how a difference is told."""
