"""The controls of settings, and uploads."""
