"""How the rows' own curves (ICE) lie around partial dependence.

The band is the 10th to 90th percentile of the curves, each centred on its own mean. It shows how rows
differ and is no confidence interval.
"""

import numpy as np

from pdpreport.base.arrays import Floats, Indices
from pdpreport.compute import weighted
from pdpreport.results.definitions import BAND
from pdpreport.results.explanation import Contrast, Spread

_CONTRAST_POINTS = 64
_ROUNDING = 1e-6  # of the predictions' spread; float32 libraries are no more exact than this


def spread(
    curves: Floats,
    weights: Floats,
    pd: Floats,
    yardstick: Floats,
    lead: int,
    lines: Indices,
    error_factor: float | None,
    base: int | None,
) -> Spread:
    """`curves` is (rows, points, outputs) and `pd` is (points, outputs). `base` is a relativity's point."""
    centred = curves - curves.mean(axis=1, keepdims=True)
    gaps = centred - weighted.mean(centred, weights)
    low, high = pd + weighted.quantiles(gaps, weights, BAND)
    unevenness = np.sqrt(weighted.mean(gaps**2, weights).mean(axis=0))
    output = int((unevenness / yardstick).argmax())
    # The error of a ratio is that of what the rows' own values at the base do not account for.
    varying = curves if base is None else curves - pd * curves[:, [base]]
    one_unit = varying[:, :, yardstick == yardstick[lead]]  # a regressor's other outputs have their own
    error = _standard_error(one_unit, weights) * error_factor if error_factor else 0.0
    error = error if error > _ROUNDING * yardstick[lead] else 0.0
    return Spread(
        low=weighted.by_output(low),
        high=weighted.by_output(high),
        unevenness=weighted.numbers(unevenness),
        contrast=_contrast(curves[:, :, output], weights, output, _ROUNDING * yardstick[output]),
        sampling_error=None if error_factor is None else error,
        lines=tuple(weighted.by_output(curves[row]) for row in lines),
    )


def error_factor(spread_rows: int, pd_rows: int, all_rows: int) -> float | None:
    """Scales a standard error on the spread's rows to one on PD's rows, drawn without replacement."""
    if pd_rows == all_rows:
        return None
    return float(np.sqrt(spread_rows / pd_rows * (1 - pd_rows / all_rows)))


def _standard_error(curves: Floats, weights: Floats) -> float:
    shares = weights / weights.sum()
    variance = weighted.mean(weighted.centred(curves, weights) ** 2, shares**2) * (shares**2).sum()
    return float(np.sqrt(variance.max()))


def _contrast(curves: Floats, weights: Floats, output: int, rounding: float) -> Contrast | None:
    points = np.unique(np.linspace(0, curves.shape[1] - 1, _CONTRAST_POINTS).round().astype(np.intp))
    gaps = weighted.centred(curves[:, points] - curves[:, :1], weights)
    # Not BLAS, whose threads take far longer to meet than to do so little.
    covariance = np.einsum("ij,ik->jk", gaps * (weights / weights.sum())[:, None], gaps)
    variance = np.diag(covariance)
    disagreement = np.sqrt(np.abs(variance[:, None] + variance - 2 * covariance))
    if disagreement.max() <= rounding:
        return None
    # The first of the near-ties, so that rounding cannot choose between equal candidates.
    start, end = sorted(points[np.argwhere(disagreement >= disagreement.max() * (1 - 1e-5))[0]])
    change = curves[:, end] - curves[:, start]
    sides = []
    for side in (change > rounding, change < -rounding):
        size = float(weighted.mean(change[side], weights[side])) if side.any() else 0.0
        sides += [float(weights[side].sum() / weights.sum()), abs(size)]
    return Contrast(output, int(start), int(end), *sides)
