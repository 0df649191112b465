"""Pictures as plain data. They load no plotting library, so workers can build them."""
