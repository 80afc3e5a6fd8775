"""What samples, a challenger, segments and refits add to `explain`, in sets of curves."""

from collections.abc import Iterator
from typing import Any

from sklearn.base import clone
from sklearn.ensemble import HistGradientBoostingClassifier

import pdpreport
from benchmarks import workloads
from benchmarks.measuring import Row, best_time, figure, multiple, seconds

ROWS, FEATURES, REFITS = 50_000, 20, 15


def comparisons(threads: int) -> Iterator[Row]:
    whole, target = workloads.synthetic(3 * ROWS, FEATURES)
    (table, y), *samples = (
        (whole[at : at + ROWS], target[at : at + ROWS] > 0) for at in range(0, 3 * ROWS, ROWS)
    )
    model = HistGradientBoostingClassifier(early_stopping=False, random_state=0).fit(table, y)
    challenger = clone(model).set_params(learning_rate=0.2).fit(table, y)
    pdpreport.explain(model, table[:100], y[:100])  # loads the compiled kernels

    def explain(repeats: int = 3, **extras: Any) -> float:
        return best_time(lambda: pdpreport.explain(model, table, y, jobs=threads, **extras), repeats)

    # A sample, a challenger and a segment are each also predicted as they are, for their fit.
    curves = best_time(
        lambda: (pdpreport.partial_dependence(model, table, jobs=threads), model.predict_proba(table))
    )
    plain, fit = explain(), best_time(lambda: clone(model).fit(table[::2], y[::2]))
    extras = {"samples": dict(zip("ab", samples, strict=True)), "challengers": {"c": challenger}, "by": "x0"}
    costs = {
        "each sample": (explain(samples=extras["samples"]) - plain) / 2,
        "a challenger": explain(challengers=extras["challengers"]) - plain,
        "all segments": explain(by="x0") - plain,
        "each refit, less its fit": (explain(1, refits=REFITS) - plain) / REFITS - fit,
    }
    work = f"boosted classifier, {ROWS:,} × {FEATURES}"
    for name, cost in costs.items():
        yield multiple(f"{work}, {name}", cost, "curves and one predict", curves, 2)
    pack = explain(1, refits=REFITS, **extras)
    yield Row(
        f"{work}, with two samples, a challenger, segments and {REFITS} refits",
        seconds(pack),
        f"without: {seconds(plain)}",
        f"{figure(pack / plain)}× the time",
    )
