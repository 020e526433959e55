"""A path becomes an object."""
