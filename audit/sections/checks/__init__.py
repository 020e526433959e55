"""Every check of the run."""
