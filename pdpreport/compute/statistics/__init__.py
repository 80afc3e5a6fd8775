"""Each statistic is a function of an `Evaluation`. `compute/explain.py` stores its result."""
