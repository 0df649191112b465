"""Results that stream in as the workers deliver trials."""
