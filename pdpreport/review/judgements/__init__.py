"""What the results mean, as codes and numbers."""
