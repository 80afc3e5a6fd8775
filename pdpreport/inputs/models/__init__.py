"""Each model library behind one description, and the files that its models are saved in."""
