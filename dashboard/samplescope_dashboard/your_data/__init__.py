"""The page that fits a table and plans from it."""
