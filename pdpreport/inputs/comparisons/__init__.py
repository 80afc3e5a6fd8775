"""Samples, challengers, segments and refits, each read so that the main table's plan fits it."""
