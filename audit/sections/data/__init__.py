"""What the audited and training rows hold."""
