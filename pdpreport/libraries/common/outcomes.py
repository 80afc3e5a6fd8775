"""The left side of a formula, where it is not a plain column."""

import re
from dataclasses import dataclass

import numpy as np

from pdpreport.base.arrays import Floats


@dataclass(frozen=True)
class Outcome:
    name: str  # as in the formula: "np.log(price)"
    keeps_ratios: bool  # it only multiplies or divides, so that its zero is the target's
    fitted: tuple[float, float, float] | None = None  # its 5th, 50th and 95th percentile in training
    plain: float | None = None  # the median of the one column that it is made of

    def is_given_plain(self, target: Floats, name: object) -> bool:
        """Whether a target holds the column from before the formula. Its values tell more than its name."""
        if self.fitted and self.plain is not None and not self.fitted[0] <= self.plain <= self.fitted[2]:
            middle = np.nanmedian(target)
            return not self.fitted[0] <= middle <= self.fitted[2] and bool(
                (middle > self.fitted[1]) == (self.plain > self.fitted[1])
            )
        return isinstance(name, str) and bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", self.name))


def only_scales(code: str) -> bool:
    bare = re.sub(r"""Q\(\s*("[^"]*"|'[^']*')\s*\)|`[^`]*`|\bI(?=\()|\.astype\(\w+\)|(?<=\d)e-""", " ", code)
    return not re.search(r"\w\(|\*\*|[-+^]|\b[\d.]+\s*/", bare)
