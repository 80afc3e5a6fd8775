"""How far each feature depends on the others."""
