"""A file or an object becomes one Model; one module for each library."""
