"""What a run found: plain types, and exactly what results.json holds."""
