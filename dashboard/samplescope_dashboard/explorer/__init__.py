"""The live curve, its headline and its controls, for any study."""
