"""A model's runs over time: their order, and what is new in each."""
