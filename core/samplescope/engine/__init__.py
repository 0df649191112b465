"""Studies, trials, the search for n, workers and files. It knows no family and no chart."""
