"""Which features the model leans on."""
