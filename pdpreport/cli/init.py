"""`pdpreport init`: a config file to fill in, with every key explained."""

import math
from collections.abc import Mapping
from dataclasses import MISSING, fields
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.items import KeyType, SingleKey

from pdpreport.base.words import plural
from pdpreport.cli.arguments import Sources
from pdpreport.cli.terminal import say, working
from pdpreport.compute.declaring import suspect_codes
from pdpreport.compute.derived.searching import find_ties
from pdpreport.compute.distributions import describe_series
from pdpreport.config.config_file import Details, FeatureNotes, Limits, Waiver
from pdpreport.config.settings import Settings
from pdpreport.errors import PdpReportError
from pdpreport.inputs.problem import Problem
from pdpreport.results.derived import Derived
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
    "max_flipped_share": 0.05,
    "max_row_change": 0.1,
    "min_fit": 0.7,
    "max_psi": 0.25,
    "cutoff": 0.4,
}


def init(sources: Sources, given: Mapping[str, Any], path: Path) -> None:
    if path.suffix.lower() != ".toml":
        raise PdpReportError(f"A config file's name ends in .toml, unlike {str(path)!r}.")
    with working(quiet=False):
        config, settings, _ = configure(path if path.exists() else None, given)
        problem = sources.read(settings)[0].problem
    new = [name for name in problem.features if name not in config.features]
    found = find_ties(problem.frame, problem.kinds).derived
    # A formula of the owner's may be the same tie, taken the other way.
    settled = {name for name, notes in config.features.items() if notes.formula is not None}
    derived = {
        column.feature: column for column in found if settled.isdisjoint([column.feature, *column.sources])
    }
    sections = "".join(_feature(name, problem, derived.get(name)) for name in new)
    for column in derived.values():
        remedy = "Check that it is the derived one" if column.feature in new else "Add that as its formula"
        say(f"Found that {column.feature} = {column.formula}. {remedy}.")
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
    details = {key: value for key, value in vars(Details()).items() if value is not None}
    return f"""\
# What the report says about the model, and what is expected of it.

[report]
{_keys(Details, details)}

[settings]
# Remove a key's # to set it. Flags on the command line override these.
{_keys(Settings, {name: getattr(settings, name) for name in given})}

[checks]
# A check that fails is shown on the first page, and the command exits with status 1.
{_keys(Limits, {})}

# To accept one breach for a time:
#   [[waivers]]
{_legend(Waiver)}

# Other tables and other models to compare with, relative to this file:
#   [samples]
#   "held out" = "test.csv"
#   [challengers]
#   scorecard = "scorecard.joblib"

# A section for each feature follows. Its keys:
{_legend(FeatureNotes)}
"""


def _keys(kind: type, values: Mapping[str, Any]) -> str:
    """Those without a value are commented out."""
    lines = []
    for key in fields(kind):
        example = _EXAMPLES[key.name] if key.default in (None, MISSING) else key.default
        line = f"{'' if key.name in values else '# '}{key.name} = {_toml(values.get(key.name, example))}"
        lines.append(f"{line:<34}  # {key.metadata['help']}")
    return "\n".join(lines)


def _legend(kind: type) -> str:
    return "\n".join(f"#   {key.name:<10} {key.metadata['help']}" for key in fields(kind))


def _feature(name: str, problem: Problem, derived: Derived | None) -> str:
    kind, predictor = problem.kinds[name], problem.predictor
    section = tomlkit.table()
    section.comment(kind)
    section.update(label="", unit="", comment="")
    if derived:
        section["formula"] = tomlkit.item(derived.formula).comment(
            "as found; if that is a coincidence, write false"
        )
    if declared := problem.declared(name):
        section["expect"] = tomlkit.item(declared).comment("as the model declares")
    else:
        section.add(tomlkit.comment(f"expect = {_toml('flat' if kind == 'categorical' else 'increasing')}"))
    section.add(tomlkit.comment("tolerance = 0.0"))
    if codes := suspect_codes(describe_series(problem.frame[name], kind, problem.weights)):
        section["special"] = tomlkit.item(list(codes)).comment(
            "these look like codes; if they are amounts, write []"
        )
    if len(predictor.shown) > 1:
        section.add(tomlkit.comment(f"output = {_toml(predictor.shown_labels[0])}"))
    return "\n" + tomlkit.dumps({"features": {SingleKey(name, KeyType.Basic): section}})


def _toml(value: Any) -> str:
    """On one line, and with the missing value as the config spells it."""

    def inline(part: Any) -> Any:
        if isinstance(part, Mapping):
            table = tomlkit.inline_table()
            table.update({key: inline(item) for key, item in part.items()})
            return table
        return (
            list(map(inline, part)) if isinstance(part, list | tuple) else math.nan if part is None else part
        )

    return str(tomlkit.item(inline(value)).as_string())
