"""How the audited rows differ from the training rows."""
