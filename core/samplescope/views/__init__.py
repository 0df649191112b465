"""What the explorer draws and says of a study."""
