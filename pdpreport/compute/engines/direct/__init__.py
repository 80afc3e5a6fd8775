"""The engine that reads a model's trees or coefficients. Only `tree_passes` and `kernels` load numba."""
