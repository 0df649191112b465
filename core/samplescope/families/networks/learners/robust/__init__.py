"""Regressions that guard against an adversary who changes the rows."""
