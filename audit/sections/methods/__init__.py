"""The methods and their limits."""
