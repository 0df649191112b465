"""What designs share: their settings, hypotheses, draws, power and pictures."""
