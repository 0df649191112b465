"""A user's own table: fit it, and make the fit the truth of a study."""
