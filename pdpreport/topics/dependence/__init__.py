"""How far features vary together, and what that does to their curves."""
