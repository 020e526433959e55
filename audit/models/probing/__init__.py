"""Learns from their behaviour what any preprocessing steps do with each input."""
