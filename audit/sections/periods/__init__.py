"""Performance, volume and drift by period."""
