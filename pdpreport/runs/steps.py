"""Configure a run, or redraw stored results under another config."""

import dataclasses
import hashlib
import os
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pdpreport.base.progress import Progress
from pdpreport.config.config_file import (
    DECLARED,
    Companions,
    Config,
    ConfigSource,
    FeatureNotes,
    Limits,
    check_feature_names,
    config_identity,
    read_config,
    read_whole_config,
)
from pdpreport.config.settings import Settings, make_settings
from pdpreport.errors import PdpReportWarning, quoted
from pdpreport.inputs.problem import Others, Problem
from pdpreport.results.explanation import Explanation, Files
from pdpreport.results.pieces import SourceFile
from pdpreport.review.judgements.checks import cannot_fail, run_checks, subject_of


def configure(
    source: ConfigSource | None, overrides: Mapping[str, Any]
) -> tuple[Config, Settings, Companions]:
    config, from_file, companions = read_whole_config(source)
    make_settings(overrides)
    given = {key: value for key, value in overrides.items() if value is not None}
    return config, make_settings(from_file | given), companions


def run(
    problem: Problem,
    settings: Settings,
    config: Config,
    baseline: Explanation | None,
    others: Others,
    files: Files | None,
    command: str,
    progress: Progress,
) -> Explanation:
    from pdpreport.compute.baseline import baseline_counterpart, check_comparable
    from pdpreport.compute.explain import explain_problem
    from pdpreport.compute.record import make_record

    record, counterparts = make_record(problem, files, command), []
    if baseline:
        check_comparable(problem, settings, baseline)
        counterparts.append(baseline_counterpart(baseline, settings, record))
    explanation = explain_problem(problem, settings, config, record, counterparts, others, progress)
    for outcome in run_checks(explanation, ()):
        if cannot_fail(outcome, explanation.prediction):
            warnings.warn(
                f"The check of {outcome.feature if subject_of(outcome) else outcome.check!r} cannot fail: "
                f"its limit is {outcome.limit:g}, on a scale from 0 to 1.",
                PdpReportWarning,
                stacklevel=3,
            )
    return explanation


def reconfigure(explanation: Explanation, source: ConfigSource) -> Explanation:
    """The same numbers under new details, comments and checks."""
    config, settings = read_config(source)
    columns = [column.column for column in explanation.data.left_out]
    check_feature_names(config, [*(feature.name for feature in explanation.features), *columns])
    # An expectation that was tried stays in the report, so that redrawing cannot make a failure disappear.
    features, before = dict(config.features), explanation.config
    for name, old in before.features.items():
        new = config.notes(name)
        if old.expect and not new.expect:
            new = dataclasses.replace(new, expect=old.expect, tolerance=old.tolerance, output=old.output)
        if old.holds_for != "average" and new.holds_for != "every row":
            new = dataclasses.replace(new, holds_for=old.holds_for)
        if name in features or new != FeatureNotes() or old.max_change is not None:
            features[name] = new
    for name, new in features.items():
        own = before.notes(name).max_change
        if own is not None or new.max_change is not None:
            limit = _stricter("max_change", before.checks.max_change if own is None else own, new.max_change)
            features[name] = dataclasses.replace(new, max_change=limit)
    limits = {
        key: _stricter(key, old, getattr(config.checks, key)) for key, old in vars(before.checks).items()
    }
    redeclared = []
    for name in {**before.features, **features}:
        computed = {key: getattr(before.notes(name), key) for key in DECLARED}
        new = features.get(name, FeatureNotes())
        if new.special and new.special.keys() == (computed["special"] or {}).keys():
            computed["special"] = new.special  # only the labels differ
        redeclared += [
            f"{key} of {name}" for key in DECLARED if getattr(new, key) not in (None, (), computed[key])
        ]
        if name in features or dataclasses.replace(new, **computed) != new:
            features[name] = dataclasses.replace(new, **computed)
    config = Config(config.report, features, Limits(**limits))

    asked = make_settings(settings)
    unused = [
        key
        for key in settings
        if key not in ("jobs", "scheduler") and getattr(asked, key) != getattr(explanation.settings, key)
    ]
    if unused := unused + redeclared:
        warnings.warn(
            f"The results were computed with other settings than the config's ({quoted(unused)}), "
            "and redrawing keeps them. To apply the config's, build again.",
            PdpReportWarning,
            stacklevel=3,
        )
    return with_sources(dataclasses.replace(explanation, config=config), source)


def _stricter(key: str, old: float | None, new: float | None) -> float | None:
    if old is None or (new is not None and new <= old):
        return new
    if new is not None:
        warnings.warn(
            f"The results were judged by a stricter {key} ({old:g}), and redrawing keeps it. "
            "To apply the config's, build again.",
            PdpReportWarning,
            stacklevel=4,
        )
    return old


def with_sources(explanation: Explanation, config: ConfigSource | None, baseline: Any = None) -> Explanation:
    """With the hashes of the config, and of the baseline if that is a file."""
    identity, record = config_identity(config), explanation.record
    if isinstance(baseline, str | os.PathLike):
        digest = hashlib.sha256(Path(baseline).read_bytes()).hexdigest()
        record = dataclasses.replace(record, baseline=SourceFile(Path(baseline).name, digest))
    record = dataclasses.replace(record, config=SourceFile(*identity) if identity else None)
    return dataclasses.replace(explanation, record=record)
