"""Files and objects as people have them, turned into a `Problem`."""
