"""The steps from a config to a model and its rows. Each notes its problems and goes on with what it has."""
