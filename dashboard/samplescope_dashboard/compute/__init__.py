"""Worker processes and cached results, shared fairly by all visitors."""
