"""Reading tables, aligning them with the model, IDs and pattern groups."""
