"""What a fitted model says of itself: its parts, settings, constraints, coefficients and bins."""
