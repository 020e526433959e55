"""The monitoring page over many runs, and the same as CSV."""
