"""How the prediction moves with each feature."""
