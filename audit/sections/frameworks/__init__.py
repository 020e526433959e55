"""The regulatory index."""
