"""`pdpreport init`: a config file to fill in, with every key explained."""

import json
import re
import textwrap
from collections.abc import Iterable, Mapping
from dataclasses import MISSING, Field, fields
from pathlib import Path
from typing import Any

from pdpreport.base.words import plural
from pdpreport.cli.arguments import Sources
from pdpreport.cli.terminal import say, working
from pdpreport.compute.distributions import describe_series
from pdpreport.compute.suspect_codes import suspect_codes
from pdpreport.config.config_file import Details, FeatureNotes, Limits, Waiver
from pdpreport.config.settings import Settings
from pdpreport.errors import PdpReportError
from pdpreport.inputs.problem import Problem
from pdpreport.runs.destination import write_files
from pdpreport.runs.steps import configure

# For keys whose default is "not set", which TOML cannot write.
_EXAMPLES: dict[str, Any] = {
    "features": ["a", "b"],
    "exposure": "column",
    "offset": "column",
    "values": {"a": [1, 2, 3]},
    "breaks": {"a": [0, 10, 20]},
    "pairs": [["a", "b"]],
    "groups": {"size": ["a", "b"]},
    "outputs": ["class"],
    "class_names": ["no", "yes"],
    "jobs": 4,
    "scheduler": "tcp://host:8786",
    "format": "percent",
    "by": "column",
    "task": "quantile",
    "quantile": 0.9,
    "data_role": "test",
    "max_shape_change": 0.03,
    "max_level_shift": 0.02,
    "max_fit_loss": 0.01,
    "max_change": 0.05,
    "max_unlikely_share": 0.3,
}


def init(sources: Sources, given: Mapping[str, Any], path: Path) -> None:
    if path.suffix.lower() != ".toml":
        raise PdpReportError(f"A config file's name ends in .toml, unlike {str(path)!r}.")
    with working(quiet=False):
        config, settings, _ = configure(path if path.exists() else None, given)
        problem = sources.read(settings)[0].problem
    new = [name for name in problem.features if name not in config.features]
    sections = "".join(_feature(name, problem) for name in new)
    if not path.exists():
        write_files({path: (_start(settings, given) + sections).encode()})
        say(f"Wrote {path} with {plural(len(new), 'feature')}. Fill it in, then build with --config {path}.")
        return
    if new:
        write_files({path: path.read_bytes() + b"\n" + sections.encode()})
    say(f"Kept all of {path}, and added {plural(len(new), 'feature')}.")
    columns = {*problem.kinds, *(column.column for column in problem.left_out)}
    for name in config.features.keys() - columns:
        say(f"Warning: {name!r} is no longer a column. Remove its section from {path}.", is_problem=True)
    if given:
        say(
            f"Warning: settings given as flags were not added to {path}. Put them in its [settings].",
            is_problem=True,
        )


def _start(settings: Settings, given: Mapping[str, Any]) -> str:
    lines = ["# What the report says about the model, and what is expected of it.", "", "[report]"]
    lines += _keys(
        fields(Details), {key: value for key, value in vars(Details()).items() if value is not None}
    )
    lines += ["", "[settings]", "# Remove a key's # to set it. Flags on the command line override these."]
    lines += _keys(fields(Settings), {name: getattr(settings, name) for name in given})
    lines += [
        "",
        "[checks]",
        "# A check that fails is shown on the first page, and the command exits with status 1.",
    ]
    lines += _keys(fields(Limits), {})
    lines += ["", "# To accept one breach for a time:", "#   [[waivers]]"]
    lines += [f"#   {key.name:<10} {key.metadata['help']}" for key in fields(Waiver)]
    lines += ["", "# Other tables and other models to compare with, relative to this file:"]
    lines += [
        "#   [samples]",
        '#   "held out" = "test.csv"',
        "#   [challengers]",
        '#   scorecard = "scorecard.joblib"',
    ]
    lines += ["", "# A section for each feature follows. Its keys:"]
    lines += [f"#   {field.name:<10} {field.metadata['help']}" for field in fields(FeatureNotes)]
    return "\n".join(lines) + "\n"


def _keys(keys: Iterable[Field[Any]], values: Mapping[str, Any]) -> list[str]:
    lines = []
    for key in keys:
        example = _EXAMPLES[key.name] if key.default in (None, MISSING) else key.default
        line = (
            f"{key.name} = {_toml(values[key.name])}"
            if key.name in values
            else f"# {key.name} = {_toml(example)}"
        )
        lines.append(f"{line:<34}  # {key.metadata['help']}")
    return lines


def _feature(name: str, problem: Problem) -> str:
    expect = "flat" if problem.kinds[name] == "categorical" else "increasing"
    declared = problem.declared(name)
    proposed = f'expect = "{declared}"  # as the model declares' if declared else f'# expect = "{expect}"'
    lines = f"""
        [features.{_toml(name)}]  # {problem.kinds[name]}
        label = ""
        unit = ""
        comment = ""
        {proposed}
        # tolerance = 0.0
        """
    codes = suspect_codes(describe_series(problem.frame[name], problem.kinds[name], problem.weights))
    special = f"special = {_toml(codes)}  # these look like codes; if they are amounts, write []\n" * bool(
        codes
    )
    predictor = problem.predictor
    several = f"# output = {_toml(predictor.shown_labels[0])}\n" if len(predictor.shown) > 1 else ""
    return textwrap.dedent(lines) + special + several


def _toml(value: Any) -> str:
    """JSON's strings and numbers are TOML's too. A TOML library would drop the comments around them."""
    if isinstance(value, Mapping):
        return "{ " + ", ".join(f"{_toml(key)} = {_toml(item)}" for key, item in value.items()) + " }"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_toml, value)) + "]"
    return "nan" if value is None else re.sub("\x7f", r"\\u007f", json.dumps(value, ensure_ascii=False))
