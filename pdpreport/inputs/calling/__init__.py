"""How the model is called, and what its answers mean."""
