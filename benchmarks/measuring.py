"""Timing, and the rows of the table."""

import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    work: str
    ours: str
    theirs: str
    result: str
    target: str
    is_met: bool

    def markdown(self) -> str:
        verdict = "yes" if self.is_met else "**no**"
        return (
            "| " + " | ".join([self.work, self.ours, self.theirs, self.result, self.target, verdict]) + " |"
        )


def best_time(work: Callable[[], object], repeats: int) -> float:
    """Wall-clock seconds of the fastest run."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return min(times)


def in_turns(turns: int, *timings: Callable[[], float]) -> list[float]:
    """The best of each timing. They take turns, and so share any drift in the machine's speed."""
    results = [[timing() for timing in timings] for _ in range(turns)]
    return [min(times) for times in zip(*results, strict=True)]


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:#.2g}".rstrip(".") if value < 10 else f"{value:.0f}"


def seconds(value: float) -> str:
    return f"{figure(value)} s"


def faster(work: str, ours: float, peer: str, theirs: float, target: float) -> Row:
    ratio = theirs / ours
    return Row(
        work,
        seconds(ours),
        f"{peer}: {seconds(theirs)}",
        f"{figure(ratio)}× as fast",
        f"{target:g}×",
        ratio >= target,
    )


def multiple(work: str, ours: float, peer: str, theirs: float, most: float) -> Row:
    ratio = ours / theirs
    return Row(
        work,
        seconds(ours),
        f"{peer}: {seconds(theirs)}",
        f"{figure(ratio)}× the time",
        f"at most {most:g}×",
        ratio <= most,
    )
