"""Other models and columns of scores, loaded and made to score the audited rows."""
