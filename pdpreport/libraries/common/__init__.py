"""What an entry for a library is made of."""
