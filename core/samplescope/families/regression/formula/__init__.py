"""From a formula in R's notation to a matrix of terms."""
