"""Each statistic is a module here, whose `compute(run)` gives its result.

A result is stored in the field of `Explanation` that has the module's name or, if it is `Tabulated`, as
the table of that name.
"""

STATISTICS = (
    "associations",
    "features",
    "groups",
    "interactions",
    "trials",
    "comparison",
    "data",
)
