"""Back-testing of rating grades."""
