"""Numbers from a `Problem`: the sweep, and one file for each statistic."""
