"""From a fit to a verdict: Wald tests, sandwich errors, and terms that cannot be estimated."""
