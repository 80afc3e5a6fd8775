"""The table, and what was noticed while it was read."""
