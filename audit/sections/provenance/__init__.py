"""What was read, and how to check the report."""
