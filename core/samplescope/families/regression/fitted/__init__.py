"""Studies that take a pilot's fit for the truth, and carry its spread."""
