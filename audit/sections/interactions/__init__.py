"""Which pairs of features act together, and how much that matters beside what each does alone."""
