"""How good the model is, and where it is furthest from the actuals."""
