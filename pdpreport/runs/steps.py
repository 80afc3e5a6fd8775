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
from pdpreport.errors import about
from pdpreport.inputs.problem import ComparisonInputs, Problem
from pdpreport.results.explanation import Explanation, Files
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
    explanation = explain_problem(problem, settings, config, record, counterparts, others, progress)
    return dataclasses.replace(explanation, first_release=history.first_release)


def with_config_source(explanation: Explanation, config: ConfigSource | None) -> Explanation:
    identity = config_identity(config)
    record = dataclasses.replace(explanation.record, config=SourceFile(*identity) if identity else None)
    return dataclasses.replace(explanation, record=record)
