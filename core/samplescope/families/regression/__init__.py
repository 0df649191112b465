"""Regressions of five kinds: their fit to a pilot table, and the power and precision of a study."""
