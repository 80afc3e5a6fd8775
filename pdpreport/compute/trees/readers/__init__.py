"""A reader for each library. None imports its library: the model brings it."""
