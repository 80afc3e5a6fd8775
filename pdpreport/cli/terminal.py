"""What a command shows while it works and when it is done."""

import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from pdpreport.base.progress import Progress, silent
from pdpreport.base.words import one_line, plural
from pdpreport.cli.printing import echo
from pdpreport.errors import PdpReportWarning
from pdpreport.review.judgements.flagging import first_page
from pdpreport.review.summary import Review
from pdpreport.review.wording.claims import checks_sentence

_MOST_WARNINGS = 8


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
    """Print the summary, and give the exit status."""
    if not quiet:
        explanation = review.explanation
        rows = explanation.method.pd_rows
        sample = f" of {explanation.data.rows:,}" if rows < explanation.data.rows else ""
        say(
            f"{verb} {plural(len(review.features), 'feature')} on {rows:,}{sample} rows "
            f"({explanation.method.engine} engine)."
        )
        if left_out := [column for column in explanation.data.left_out if not column.is_target]:
            say(
                f"No curve for {review.terms.labels([column.column for column in left_out], 6)}; "
                "the report says why."
            )
        for finding in [
            *first_page(review.findings),
            *(each for each in review.findings if each.code == "largest-effect"),
        ]:
            say(f"  {finding.severity}: {finding.message}")
        if review.checks:
            say(checks_sentence(review.checks))
    for check in review.checks:
        if check.blocks_release or check.status == "waived":
            say(f"  {check.status.upper()}: {check.claim}. {check.detail}", is_problem=True)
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
