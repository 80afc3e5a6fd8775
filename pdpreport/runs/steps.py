"""Configure a run and carry it out."""

import dataclasses
from collections.abc import Mapping
from contextlib import nullcontext
from typing import Any

from pdpreport.base.progress import Progress
from pdpreport.config.config_file import (
    ComparisonSources,
    Config,
    ConfigSource,
    config_identity,
    read_whole_config,
)
from pdpreport.config.settings import Settings, make_settings
from pdpreport.errors import PdpReportError, about
from pdpreport.inputs.problem import Challenger, ComparisonInputs, Problem
from pdpreport.results.explanation import Explanation, Files
from pdpreport.results.identity import likeness
from pdpreport.results.pieces import SourceFile
from pdpreport.runs.baselines import History


def configure(
    source: ConfigSource | None, overrides: Mapping[str, Any]
) -> tuple[Config, Settings, ComparisonSources]:
    config, from_file, companions = read_whole_config(source)
    make_settings(overrides)
    given = {key: value for key, value in overrides.items() if value is not None}
    return config, make_settings(from_file | given), companions


def run(
    problem: Problem,
    settings: Settings,
    config: Config,
    history: History,
    others: ComparisonInputs,
    files: Files | None,
    command: str,
    progress: Progress,
) -> Explanation:
    from pdpreport.compute.baseline import baseline_counterpart, check_comparable
    from pdpreport.compute.explain import explain_problem
    from pdpreport.compute.record import make_record

    record, counterparts = make_record(problem, files, command), []
    for baseline, name in zip(history.baselines, history.names, strict=True):
        with about(f"The baseline {name!r}") if history.baselines[1:] else nullcontext():
            check_comparable(problem, settings, baseline.explanation)
        counterparts.append(
            baseline_counterpart(baseline.explanation, name, baseline.file, settings, config, record)
        )
        record = dataclasses.replace(record, baseline=baseline.file)
    if others.baseline_model:
        _check_baseline_model(others.baseline_model, history)
    explanation = explain_problem(problem, settings, config, record, counterparts, others, progress)
    return dataclasses.replace(explanation, first_release=history.first_release)


def _check_baseline_model(model: Challenger, history: History) -> None:
    from pdpreport.compute.record import model_fingerprint

    if history.first_release:
        raise PdpReportError("A first release has no baseline model. Leave one of the two out.")
    if not history.baselines:
        return
    old, new = (
        history.baselines[-1].explanation.record,
        model_fingerprint(model.problem.predictor.model, model.file),
    )
    files = [old.files.model if old.files else None, model.file]
    is_same = likeness(files, [old.model_fingerprint, new.sha256], (old.modules, new.modules)).is_same
    if not is_same:
        raise PdpReportError(
            f"The baseline model {'has no fingerprint to show that it is' if is_same is None else 'is not'} "
            f"the model on the record of the {'latest ' if history.baselines[1:] else ''}baseline, "
            f"{history.names[-1]!r}. Give the model that those results were computed from, in the same "
            "form, or leave the results out."
        )


def with_config_source(explanation: Explanation, config: ConfigSource | None) -> Explanation:
    identity = config_identity(config)
    record = dataclasses.replace(explanation.record, config=SourceFile(*identity) if identity else None)
    return dataclasses.replace(explanation, record=record)
