"""What a run may store about single rows: `report.min_group` and `report.redact`."""
