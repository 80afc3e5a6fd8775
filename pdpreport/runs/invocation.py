"""The command or call that reproduces a run. It names files without their folders."""

import os
import shlex
from dataclasses import fields
from pathlib import Path

from pdpreport.config.config_file import ComparisonSources, ConfigSource
from pdpreport.config.flags import as_arguments
from pdpreport.config.settings import Settings
from pdpreport.results.explanation import Files
from pdpreport.runs.baselines import History

_ABOUT_THE_MACHINE = ("jobs", "scheduler")


def command_line(
    files: Files,
    settings: Settings,
    trust: tuple[str, ...],
    config: Path | None,
    history: History,
    given: ComparisonSources,
) -> str:
    words = ["pdpreport", "build", files.model.name, files.data.name]
    named = {
        "target": files.target,
        "weight": files.weight,
        "config": config and config.name,
        "fit": given.fit and Path(given.fit).name,
        "baseline-model": given.baseline_model and Path(given.baseline_model).name,
    }
    words += [word for flag, value in named.items() if value for word in (f"--{flag}", str(value))]
    words += [word for old in history.baselines if old.file for word in ("--baseline", old.file.name)]
    words += ["--first-release"] if history.first_release else []
    for flag, files_by_name in (("--sample", given.samples), ("--challenger", given.challengers)):
        words += [
            word for name, file in files_by_name.items() for word in (flag, f"{name}={Path(file).name}")
        ]
    words += [word for name in trust for word in ("--trust", name)]
    words += as_arguments(files.reading, _changed(files.reading)) + as_arguments(settings, _changed(settings))
    return shlex.join([*words, "-o", "report.pdf"])


def python_call(
    settings: Settings,
    has_y: bool,
    has_weights: bool,
    config: ConfigSource | None,
    history: History,
    given: ComparisonSources,
) -> str:
    arguments = ["model", "X", *(["y"] if has_y else []), *(["weights=weights"] if has_weights else [])]
    if config is not None:
        arguments.append(
            f"config={Path(config).name!r}" if isinstance(config, str | os.PathLike) else "config=config"
        )
    arguments += ["baseline=baseline"] if history.baselines else []
    arguments += ["first_release=True"] if history.first_release else []
    arguments += [
        f"{name}={name}" for name, value in vars(given).items() if value is not None and value != {}
    ]
    arguments += [f"{name}={getattr(settings, name)!r}" for name in _changed(settings)]
    return f"pdpreport.explain({', '.join(arguments)})"


def _changed(options: object) -> list[str]:
    default = type(options)()
    names = [field.name for field in fields(options) if field.name not in _ABOUT_THE_MACHINE]  # type: ignore[arg-type]
    return [name for name in names if getattr(options, name) != getattr(default, name)]
