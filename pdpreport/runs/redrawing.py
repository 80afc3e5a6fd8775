"""Stored results under another config. It may add checks or tighten them, and never eases one."""

import warnings
from dataclasses import replace

from pdpreport.config.config_file import (
    DECLARED,
    Config,
    ConfigSource,
    FeatureNotes,
    HoldsFor,
    Limits,
    check_feature_names,
    read_config,
)
from pdpreport.config.rules import expectation
from pdpreport.config.settings import make_settings
from pdpreport.errors import PdpReportWarning, quoted
from pdpreport.results.explanation import Explanation
from pdpreport.runs.steps import with_config_source


def reconfigure(explanation: Explanation, source: ConfigSource) -> Explanation:
    (config, settings), before = read_config(source), explanation.config
    columns = [column.column for column in explanation.data.left_out]
    check_feature_names(config, [*(feature.name for feature in explanation.features), *columns])
    asked = make_settings(settings)
    unused = [
        key
        for key in settings
        if key not in ("jobs", "scheduler") and getattr(asked, key) != getattr(explanation.settings, key)
    ]
    features = {}
    for name in {**config.features, **before.features}:
        old, new = before.notes(name), config.notes(name)
        computed = {key: getattr(old, key) for key in DECLARED}
        if new.special and new.special.keys() == (old.special or {}).keys():
            computed["special"] = new.special  # only the labels differ
        unused += [
            f"{key} of {name}" for key in DECLARED if getattr(new, key) not in (None, (), computed[key])
        ]
        new = replace(_with_expectation(name, new, explanation), **computed)
        if old.max_change is not None or new.max_change is not None:
            limit = before.checks.max_change if old.max_change is None else old.max_change
            asked_limit = config.checks.max_change if new.max_change is None else new.max_change
            new = replace(new, max_change=_stricter("max_change", limit, asked_limit))
        if name in config.features or new != FeatureNotes():
            features[name] = new
    limits = {
        key: _stricter(key, old, getattr(config.checks, key)) for key, old in vars(before.checks).items()
    }
    if unused:
        _warn(f"computed with other settings than the config's ({quoted(unused)}), and redrawing keeps them")
    if not set(config.waivers) <= set(before.waivers):
        _warn("judged without some of the config's waivers, and redrawing adds none")
    config = Config(config.report, features, Limits(**limits), before.waivers, config.sections)
    return with_config_source(replace(explanation, config=config), source)


def _with_expectation(name: str, new: FeatureNotes, explanation: Explanation) -> FeatureNotes:
    """One that was tried stays, and so do those whom it was about. One that is changed has no trial."""
    old = explanation.config.notes(name)
    if (was := expectation(name, old)) is None:
        return new
    if (now := expectation(name, new)) is None:
        return replace(
            new, expect=old.expect, tolerance=old.tolerance, output=old.output, holds_for=old.holds_for
        )
    # The config that an older file was built from says nothing of whom, and meant the average.
    if was in explanation.signed and new.holds_for is None:
        return replace(new, holds_for=old.holds_for)
    if "any input" in (old.holds_for, new.holds_for):  # which passes only with a stored proof
        if new.holds_for != "any input":
            _warn(f"judged for any input of {name!r}, and redrawing keeps that")
        return replace(new, holds_for="any input")
    is_failing = any(
        breach.violation > was.limit
        for trial in explanation.trials
        if trial.feature == name
        for whom in was.whom
        for breach in trial.breaches(whom)
    )
    if set(was.whom) <= set(now.whom) or (new.holds_for == "every row" and not is_failing):
        return new
    if new.holds_for != "every row":
        _warn(f"judged for more rows than the config's holds_for of {name!r} names, and redrawing keeps that")
    holds_for: HoldsFor | None = old.holds_for if "every row" in (old.holds_for, new.holds_for) else None
    return replace(new, holds_for=holds_for)


def _stricter(key: str, old: float | None, new: float | None) -> float | None:
    if old is None or (new is not None and (new >= old if key == "min_fit" else new <= old)):
        return new
    if new is not None:
        _warn(f"judged by a stricter {key} ({old:g}), and redrawing keeps it")
    return old


def _warn(how: str) -> None:
    warnings.warn(
        f"The results were {how}. To apply the config's, build again.", PdpReportWarning, stacklevel=2
    )
