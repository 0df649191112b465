"""Random draws: NumPy's normal numbers inside kernels, and the laws of x."""
