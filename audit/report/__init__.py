"""Results to charts, pages and tables. Nothing here computes a result."""
