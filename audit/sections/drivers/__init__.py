"""Gaps in mean output, between protected groups and since training, split by feature."""
