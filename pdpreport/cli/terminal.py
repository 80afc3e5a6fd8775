"""What a command shows while it works and when it is done."""

import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from pdpreport.base.progress import Progress, silent
from pdpreport.base.words import listed, one_line, plural, unmarked
from pdpreport.cli.printing import echo
from pdpreport.errors import PdpReportWarning
from pdpreport.topics.checks.verdict import headline
from pdpreport.topics.review import Review

_MOST_WARNINGS, _MOST_FINDINGS = 8, 4


@contextmanager
def working(quiet: bool) -> Iterator[Progress]:
    """A progress bar on a terminal. Afterwards, each distinct warning once, without Python's file names."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", PdpReportWarning)
        if quiet or not (sys.stderr and sys.stderr.isatty()):
            yield silent
        else:
            yield from _progress_bar()
    own_first = sorted(caught, key=lambda warning: warning.category is not PdpReportWarning)
    for message in list(dict.fromkeys(one_line(str(warning.message)) for warning in own_first))[
        :_MOST_WARNINGS
    ]:
        say(f"Warning: {message[:600]}", is_problem=True)


def say(line: str, is_problem: bool = False) -> None:
    echo(line[: len(line) - len(line.lstrip())] + one_line(line), is_problem)


def conclude(review: Review, paths: Sequence[Path], quiet: bool, verb: str = "Explained") -> int:
    """Print the verdict and a few short lines, and give the exit status."""
    explanation = review.explanation
    if not quiet:
        rows = explanation.method.pd_rows
        sample = f" of {explanation.data.rows:,}" if rows < explanation.data.rows else ""
        say(
            f"{verb} {plural(len(review.readings), 'feature')} on {rows:,}{sample} rows "
            f"({explanation.method.engine} engine)."
        )
        if left_out := [column.column for column in explanation.data.left_out if not column.is_target]:
            say(f"No curve for {listed(left_out, 6)}; the report says why.")
        say(f"{headline(review)}.")
    for check in review.checks:
        if check.blocks_release or check.status == "waived":
            say(f"  {check.status.upper()}: {check.claim}. {check.detail}", is_problem=True)
    weighty = [one for one in review.raised if one.severity != "note" and one.code != "check-failed"]
    for finding in () if quiet else weighty[:_MOST_FINDINGS]:
        about = f" ({listed(map(review.labels.name, finding.features), 3)})" if finding.features else ""
        say(f"  {finding.severity}: {finding.title}{about}. {unmarked(finding.advice)}")
    for path in () if quiet else paths:
        say(f"Wrote {path} ({path.stat().st_size / 1000:,.0f} kB)")
    return 0 if review.passed else 1


def _progress_bar() -> Iterator[Progress]:
    from rich.console import Console
    from rich.progress import BarColumn, TextColumn, TimeElapsedColumn
    from rich.progress import Progress as Bar

    columns = TextColumn("{task.description:<24}"), BarColumn(), TimeElapsedColumn()
    with Bar(*columns, console=Console(stderr=True), transient=True, refresh_per_second=4) as bar:
        task = bar.add_task("Loading", total=None)
        # Short of the total, since a task that has once finished stops its clock.
        yield lambda stage, done, total: bar.update(
            task, description=stage, completed=done, total=total + 1e-6
        )
