"""How predictions compare with outcomes."""
