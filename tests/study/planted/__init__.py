"""Each module here has `DEFECTS`, a list of `Defect`."""
