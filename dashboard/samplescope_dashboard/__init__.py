"""The SampleScope dashboard. It shows what the library computes."""
