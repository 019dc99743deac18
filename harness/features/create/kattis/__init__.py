"""These modules read the Kattis problem package format, from `legacy` to `2025-09`."""
