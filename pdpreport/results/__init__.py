"""The immutable results, their file and their checks."""
