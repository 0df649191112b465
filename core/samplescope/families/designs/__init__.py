"""The common study designs. Each says how to draw and how to test, and `shared` does the rest."""
