"""All that is known of older results files: how to read them, and what of them can be computed again."""

import re
from dataclasses import replace

from pdpreport.config.rules import rules_of
from pdpreport.results.definitions import MOST_LEVELS
from pdpreport.results.evidence_types import MAIN, Fit
from pdpreport.results.explanation import Explanation
from pdpreport.version import __version__

# Of these, another release may have stored less than this one does, or more.
HELD_IN_PART = re.compile(
    r"actuals(\.bins)?|fits(\.metrics|\.differences)?|data\.(fit|skill)|compared\.changes"
    r"|features\.(whole|bins\.actual)"
)


def migrated(explanation: Explanation, format_version: int) -> Explanation:
    """Format 1 meant the average curve unless it said otherwise, and its checks keep their verdicts."""
    if format_version > 1:
        return explanation
    config, data, baseline = explanation.config, explanation.data, explanation.comparison
    features = {
        name: replace(notes, holds_for=notes.holds_for or "average")
        for name, notes in config.features.items()
    }
    config = replace(config, features=features)
    # Version 0.1 had only the reason for leaving a column out, and only the main table's fit.
    left_out = tuple(
        replace(column, is_target=column.is_target or column.reason == "it is the target")
        for column in data.left_out
    )
    main_fit = (Fit("main", MAIN, data.rows_with_actual, data.fit),) if data.fit else ()
    if baseline:
        file = explanation.record.baseline
        baseline = replace(baseline, file=file, name=baseline.version or (file.name if file else "baseline"))
    return replace(
        explanation,
        config=config,
        data=replace(data, left_out=left_out),
        fits=explanation.fits or main_fit,
        comparison=baseline,
        signed=tuple(rules_of(config)),
    )


def written_by(stored: Explanation) -> str:
    return stored.record.versions.get("pdpreport", "")


def is_of_this_release(stored: Explanation) -> bool:
    return written_by(stored) == __version__


def could_have_read(release: str, stored: Explanation) -> bool:
    return _numbers(release) >= _numbers(written_by(stored))


def merges_bins(stored: Explanation) -> bool:
    """Earlier releases kept a small bin or segment, and withheld its numbers."""
    return not _written_before(stored, (0, 3))


def follows_ties(stored: Explanation) -> bool:
    """Earlier releases moved every column alone."""
    return not _written_before(stored, (0, 3))


def weight_column(stored: Explanation) -> str | None:
    """Version 0.1 named the weights only as a product with the exposure."""
    name, exposure = stored.data.weight, stored.settings.exposure
    return None if name in (None, exposure) else str(name).removesuffix(f" × {exposure}")


def tried_another_way(stored: Explanation) -> list[str]:
    """The features whose verdict rests on a number that cannot be computed again."""
    if not _written_before(stored, (0, 3)):
        return []
    return [str(rule.feature) for rule in stored.signed if rule.holds_for == "real rows"]


def remeasured(stored: Explanation) -> dict[str, str]:
    """The fields, by the start of their paths, that the file's release measured another way."""
    if not _written_before(stored, (0, 3)):
        return {}
    segments = [compared for compared in stored.compared if compared.kind == "segment"]
    is_pooled = _written_before(stored, (0, 2)) and any(
        feature.kind == "categorical" and feature.distinct > MOST_LEVELS for feature in stored.features
    )
    fields = {
        r"trials\.(real_rows\.(?!output)|every_row\.(start|end))": "how expectations hold for single rows",
        r"trials\.share_breaking": "the share of rows that break an expectation"
        if any(
            trial.every_row and trial.every_row.rows > stored.method.spread_rows for trial in stored.trials
        )
        else "",
        r"features\.declared": "the model's own constraints",
        r"actuals\.bins\.(low|high)": "the intervals for actuals"
        if any(actuals.interval != "Wilson" for actuals in stored.actuals)
        else "",
        r"(compared|fits)\.name": "the segments' names"
        if any(segment.name.startswith("up to ") for segment in segments)
        else "",
        r"compared\.pd_rows": "the rows behind a withheld segment"
        if any(segment.rows < stored.settings.min_rows for segment in segments)
        else "",
        r"features\.dependence|associations|groups": "dependence among rare levels" if is_pooled else "",
    }
    return {
        path: f"{what}, which its release worked out another way" for path, what in fields.items() if what
    }


def _written_before(stored: Explanation, release: tuple[int, ...]) -> bool:
    return _numbers(written_by(stored)) < release


def _numbers(release: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d{1,9}", release)[:3]))
