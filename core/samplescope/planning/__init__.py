"""Sweeps, plans, power and the report: what a user asks of a study, and the results."""
