"""Two ways to find what a model predicts for changed rows."""
