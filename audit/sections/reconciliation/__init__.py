"""Whether the audit's own numbers add up."""
