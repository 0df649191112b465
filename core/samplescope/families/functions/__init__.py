"""Studies made of a user's own functions."""
