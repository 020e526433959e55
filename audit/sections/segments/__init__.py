"""Outcomes group by group."""
