"""For models of rates: actual against expected along each important feature, and the Lorenz curve."""
