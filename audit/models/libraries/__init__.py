"""What is known of each modelling library: one folder each, listed in `registry.py`."""
