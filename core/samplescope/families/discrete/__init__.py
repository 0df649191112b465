"""The classics: learn a distribution on k symbols, or test whether it is uniform."""
