"""Measures, intervals, bands and samples. Arrays in, arrays out, and each is written once."""
