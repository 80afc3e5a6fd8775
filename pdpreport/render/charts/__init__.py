"""What each chart shows, as data."""
