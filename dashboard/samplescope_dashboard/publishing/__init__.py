"""Pages with no server: every state of a live page is computed ahead, and its scripts show them."""
