"""From a table to the rows that are fitted: the model, its limits and its clusters."""
