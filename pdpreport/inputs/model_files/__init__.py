"""Models from files, folders and Python modules."""
