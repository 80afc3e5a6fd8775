"""Each statistic is a module here, whose `compute(run)` gives its result.

A result is stored in the field of `Explanation` that has the module's name or, if it is `Tabulated`, as
the table of that name.
"""

STATISTICS = (
    "fits",  # these two first: a sample, a challenger or a refit that fails should do so early
    "uncertainty",
    "associations",
    "features",
    "groups",
    "interactions",
    "trials",
    "constraints",
    "regions",
    "comparison",
    "earlier",
    "compared",
    "actuals",
    "data",
)
