"""The classic problems of sample complexity, one to a file."""
