"""Sweeps and plans: running them, their summaries, their files and their charts."""
