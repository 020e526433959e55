"""Cells become numbers, dates and levels."""
