"""TV and KL between two generative models."""
