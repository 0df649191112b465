"""Charts on the page."""
