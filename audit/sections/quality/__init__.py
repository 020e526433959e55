"""Values that the model may misread: special codes, informative blanks and absurd amounts."""
