"""The search for the n from which trials succeed often enough. It runs no trial itself."""
