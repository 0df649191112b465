"""Several censored outputs whose noise is correlated."""
