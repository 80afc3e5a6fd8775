"""What every layer may use, and what depends on none."""
