"""Columns that are computed from others, and inputs that stand in for a column."""
