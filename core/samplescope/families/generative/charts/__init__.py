"""Pictures of one trial and of the proof, and the paper's figures."""
