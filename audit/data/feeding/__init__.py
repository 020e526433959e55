"""Settles how a table's columns are given to a model, so that it gets what it was trained on."""
