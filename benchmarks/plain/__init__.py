"""A plain Panel page, to measure ours against."""
