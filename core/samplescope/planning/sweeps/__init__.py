"""Trials at chosen sizes, and their summaries."""
