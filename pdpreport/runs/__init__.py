"""The steps of a run that Python and the command line share."""
