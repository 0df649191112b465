"""Discrete Bayesian networks, and learning their skeletons from clean or corrupted rows."""
