"""What ten times the input costs a whole `pdpreport build`, in time and in peak memory."""

from collections.abc import Callable, Iterator
from functools import cache
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import pdpreport
from benchmarks import workloads
from benchmarks.measuring import Row, figure, seconds
from benchmarks.processes import Cost, build

_TARGET = "--target", "y"
_ROWS, _FEATURES = 20_000, 20


def rows() -> Iterator[Row]:
    table, target = workloads.synthetic(1_000_000, _FEATURES)
    model, whole = workloads.boosted(table[:_ROWS], target[:_ROWS]), table.assign(y=target)
    yield _tenfold("rows", 100_000, lambda count, folder: build(model, whole[:count], folder, *_TARGET))


def features() -> Iterator[Row]:
    def cost(count: int, folder: str) -> Cost:
        table, target = workloads.synthetic(5_000, count)
        return build(workloads.boosted(table, target), table.assign(y=target), folder, *_TARGET)

    yield _tenfold("features", 30, cost)


def levels() -> Iterator[Row]:
    def cost(count: int, folder: str) -> Cost:
        (table, target), random = workloads.synthetic(_ROWS, 5), np.random.default_rng(1)
        codes = random.integers(count, size=_ROWS)
        table["place"], target = [f"p{code}" for code in codes], target + random.normal(size=count)[codes]
        encoder = make_column_transformer(
            (OneHotEncoder(sparse_output=False), ["place"]), remainder="passthrough"
        )
        model = make_pipeline(encoder, HistGradientBoostingRegressor(early_stopping=False, random_state=0))
        return build(model.fit(table, target), table.assign(y=target), folder, *_TARGET)

    yield _tenfold("one-hot levels", 100, cost)


def samples() -> Iterator[Row]:
    table, target = workloads.synthetic(11 * _ROWS, _FEATURES)
    model, whole = workloads.boosted(table[:_ROWS], target[:_ROWS]), table.assign(y=target)

    def cost(count: int, folder: str) -> Cost:
        flags = []
        for number in range(1, count + 1):
            whole[number * _ROWS :][:_ROWS].to_parquet(path := f"{folder}/{number}.parquet", index=False)
            flags += ["--sample", f"month {number}={path}"]
        return build(model, whole[:_ROWS], folder, *_TARGET, *flags)

    yield _tenfold("samples", 1, cost)


def baselines() -> Iterator[Row]:
    table, target = workloads.synthetic(_ROWS, _FEATURES)
    whole = table.assign(y=target)

    def cost(count: int, folder: str) -> Cost:
        flags = []
        for number in range(1, count + 1):
            earlier = workloads.boosted(table, target, trees=20 + number)
            pdpreport.explain(earlier, whole, "y").save(path := f"{folder}/v{number}.json")
            flags += ["--baseline", path]
        return build(workloads.boosted(table, target), whole, folder, *_TARGET, *flags)

    yield _tenfold("baselines", 1, cost)


def _tenfold(noun: str, few: int, cost: Callable[[int, str], Cost]) -> Row:
    _fill_the_cache()
    with TemporaryDirectory() as folder:
        small, large = cost(few, folder), cost(10 * few, folder)
    time, memory = large.seconds / small.seconds, large.peak_bytes / small.peak_bytes
    return Row(
        f"report with {10 * few:,} {noun}",
        _said(large),
        f"{few:,}: {_said(small)}",
        f"{figure(time)}× the time, {figure(memory)}× the memory",
        "at most 10×",
        max(time, memory) <= 10,
    )


def _said(cost: Cost) -> str:
    return f"{seconds(cost.seconds)}, {figure(cost.peak_bytes / 1e9)} GB"


@cache
def _fill_the_cache() -> None:
    """So that the smaller of two runs does not pay for compiling."""
    table, target = workloads.synthetic(5_000, 4)
    pdpreport.explain(workloads.boosted(table, target), table)
