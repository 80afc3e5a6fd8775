"""Columns that are computed from others: their formulas, finding them, and computing them again."""
