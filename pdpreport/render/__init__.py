"""Results drawn and written out, one file for each output format."""
