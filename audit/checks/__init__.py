"""Pure functions from results to verdicts, each with a stable code."""
