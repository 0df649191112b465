"""The estimators of a generative model."""
