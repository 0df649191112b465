"""One folder for each family of experiments."""
