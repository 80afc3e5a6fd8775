"""The target, the weights, the exposure and the offset."""
