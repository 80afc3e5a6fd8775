"""Where the effect of one feature depends on another."""
