"""The learning curve of a scikit-learn model on the user's own rows, and its forecast."""
