"""Linear and ReLU conditional generative models: y = φ(Wx + η), η ~ N(0, Σ)."""
