"""Configure a run, or redraw stored results under another config."""

import dataclasses
import warnings
from collections.abc import Mapping
from typing import Any

from pdpreport.base.progress import Progress
from pdpreport.config.config_file import Config, ConfigSource, Limits, check_feature_names, read_config
from pdpreport.config.settings import Settings, make_settings
from pdpreport.errors import PdpReportWarning, quoted
from pdpreport.inputs.problem import Problem
from pdpreport.results.explanation import Explanation, Files
from pdpreport.review.judgements.checks import cannot_fail, run_checks, subject_of


def configure(source: ConfigSource | None, overrides: Mapping[str, Any]) -> tuple[Config, Settings]:
    config, from_file = read_config(source)
    make_settings(overrides)
    return config, make_settings(
        from_file | {key: value for key, value in overrides.items() if value is not None}
    )


def run(
    problem: Problem,
    settings: Settings,
    config: Config,
    baseline: Explanation | None,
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
    explanation = explain_problem(problem, settings, config, record, counterparts, progress)
    for outcome in run_checks(explanation, ()):
        if cannot_fail(outcome, explanation.prediction):
            warnings.warn(
                f"The check of {outcome.feature if subject_of(outcome) else outcome.check!r} cannot fail: "
                f"its limit is {outcome.limit:g}, on a scale from 0 to 1.",
                PdpReportWarning,
                stacklevel=3,
            )
    return explanation


def reconfigure(explanation: Explanation, config: Config, settings: Mapping[str, Any]) -> Explanation:
    """The same numbers under new details, comments and checks."""
    columns = [column.column for column in explanation.data.left_out]
    check_feature_names(config, [*(feature.name for feature in explanation.features), *columns])
    # An expectation that was tried stays in the report, so that redrawing cannot make a failure disappear.
    features = dict(config.features)
    for name, old in explanation.config.features.items():
        if old.expect and not config.notes(name).expect:
            features[name] = dataclasses.replace(
                config.notes(name), expect=old.expect, tolerance=old.tolerance, output=old.output
            )
    config = Config(config.report, features, _stricter(explanation.config.checks, config.checks))

    asked = make_settings(settings)
    unused = [
        key
        for key in settings
        if key not in ("jobs", "scheduler") and getattr(asked, key) != getattr(explanation.settings, key)
    ]
    if unused:
        warnings.warn(
            f"The results were computed with other settings than the config's ({quoted(unused)}), "
            "and redrawing keeps them. To apply the config's, build again.",
            PdpReportWarning,
            stacklevel=3,
        )
    return dataclasses.replace(explanation, config=config)


def _stricter(old: Limits, new: Limits) -> Limits:
    limits = vars(old).copy()
    for key, value in vars(new).items():
        if value is not None and (limits[key] is None or value <= limits[key]):
            limits[key] = value
        elif value is not None:
            warnings.warn(
                f"The results were judged by a stricter {key} ({limits[key]:g}), and redrawing keeps it. "
                "To apply the config's, build again.",
                PdpReportWarning,
                stacklevel=4,
            )
    return Limits(**limits)
