"""The engine that reads a model's trees. Only `kernels` needs numba, and reading a model does not load it."""
