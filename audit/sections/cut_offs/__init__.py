"""Approvals, outcomes and group ratios at other cut-offs."""
