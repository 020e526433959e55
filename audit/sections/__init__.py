"""The audit, cut by subject. `section.py` says what a section is, and `listed.py` lists them."""
