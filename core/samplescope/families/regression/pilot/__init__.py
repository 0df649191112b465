"""From a pilot table to a fit, and from the fit to a study."""
