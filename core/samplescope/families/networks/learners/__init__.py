"""The methods that learn a skeleton."""
