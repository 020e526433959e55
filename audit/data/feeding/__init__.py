"""Giving a model its columns as it had them in training: their spelling, types and precision."""
