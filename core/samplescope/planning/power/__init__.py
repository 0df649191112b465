"""For a study that makes a test: its power, its real size and its smallest effect."""
