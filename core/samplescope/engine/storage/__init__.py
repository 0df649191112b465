"""Saved runs: their format, and resuming them."""
