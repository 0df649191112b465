"""Running the trials that are asked for, here or on a cluster."""
