"""How scores and decisions respond to declared scenarios, and to small changes in one feature."""
