"""Each setting and key, declared once for Python, flags, `init` and the docs."""
