"""Compiled kernels, random draws, Φ, Newton's method and censored regression. It knows no study."""
