"""The search for a sample size, its answer, and grids of answers."""
