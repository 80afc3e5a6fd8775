"""The first page, the overview of findings, and the short documents that repeat them."""
