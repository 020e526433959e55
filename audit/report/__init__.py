"""Results to figures, HTML and PDF. Computes nothing."""
