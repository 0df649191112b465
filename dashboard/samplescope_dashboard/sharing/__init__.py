"""Links, exports and presentation: taking a view elsewhere."""
