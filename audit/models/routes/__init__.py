"""The ways to compute with a model: through its trees, its linear terms, its library, or only by calling it."""
