"""Write the pages that come from the code's own declarations. Run `make docs`."""

import json
import re
from dataclasses import MISSING, Field, fields
from pathlib import Path
from typing import Any, get_args

import msgspec

from pdpreport.config.config_file import Details, FeatureNotes, Limits, Waiver
from pdpreport.config.sections import SectionKeys
from pdpreport.config.settings import Settings
from pdpreport.results.storage import ResultsFile
from pdpreport.results.verdicts import Severity
from pdpreport.topics import declared
from pdpreport.topics.checks.judging import KINDS
from pdpreport.topics.finding import FindingKind
from pdpreport.topics.tidy import tidy_tables

# In any page, the table that follows such a mark is written from the code.
_LIST = re.compile(r"(<!-- Written by `make docs`: (\w+) -->)\n(?:\|.*\n)*")
CONFIG_PAGE = """\
<!-- Written by docs/generate.py. Edit that file, then run `make docs`. -->
# Settings and the config file

A setting has one name in all three places. A flag or an argument overrides the config file.

| where | example |
|---|---|
| Python | `explain(model, X, grid_points=100, pairs=[("age", "income")], values={{"age": [20, 40]}})` |
| command line | `--grid-points 100 --pairs age,income --values age=20,40` |
| config file | `grid_points = 100`, `pairs = [["age", "income"]]`, `values = {{ age = [20, 40] }}` |

On the command line, repeat a flag for more pairs, groups or features. A name that holds a comma goes in
double quotes: `--pairs 'age,"debt, net"'`. `--pairs ''` draws no pairs.

## Settings

{settings}

## The config file

`pdpreport init MODEL DATA` writes `pdpreport.toml` with every key explained. Run again, it keeps all that
the file says and adds the features that it lacks. A config is read only when named, with `--config FILE`
or `config=`. In Python it may also be a dict of the same shape. An unknown key or feature is an error that
gives the nearest valid one.

```toml
[report]
title = "Consumer credit default model"
version = "1.0"
reviewers = ["Model validation <validation@example.org>"]

[settings]
class_names = ["repayment", "default"]

[features."months_loan_duration"]
label = "loan duration"
unit = "months"
comment = "A longer loan has more time to go wrong."
expect = "increasing"

[checks]
max_change = 0.05
```

### `[report]`

{report}

### `[features."name"]`

{features}

### `[checks]`

{checks}

### `[[waivers]]`

Each accepts one [breach](release.md#waivers). All keys are required; a limit may leave out `feature`.

{waivers}

### `[[sections]]`

{sections}

### `[samples]` and `[challengers]`

Each key is a name, and its value a file, relative to the config file. `fit` under `[settings]` names the
function for refits, as `file.py:name`. See [comparisons](comparisons.md).

The [release guide](release.md) says how expectations and checks are judged.
"""


def pages() -> dict[str, str]:
    settings = [
        f"| `{key.name}` | `--{key.name.replace('_', '-')} {key.metadata['metavar']}` | {_meaning(key)} |"
        for key in fields(Settings)
    ]
    config = CONFIG_PAGE.format(
        settings="\n".join(["| setting | flag | meaning |", "|---|---|---|", *settings]),
        report=_keys(Details),
        features=_keys(FeatureNotes),
        checks=_keys(Limits),
        waivers=_keys(Waiver),
        sections=_keys(SectionKeys),
    )
    written = {"settings.md": config, "results.schema.json": json.dumps(_schema(), indent=1) + "\n"}
    lists = _lists()
    for page in sorted(Path(__file__).parent.glob("*.md")):
        text, count = _LIST.subn(
            lambda found: f"{found[1]}\n{lists[found[2]]}\n", page.read_text(encoding="utf-8")
        )
        written |= {page.name: text} if count else {}
    return written


def _lists() -> dict[str, str]:
    findings = sorted(
        declared("findings", FindingKind), key=lambda kind: get_args(Severity).index(kind.severity)
    )
    return {
        "findings": _table(
            ["code", "severity", "raised when", "what to do"],
            [[f"`{kind.code}`", kind.severity, kind.when, kind.advice] for kind in findings],
        ),
        "tables": _table(
            ["table", "columns", "what it holds"],
            [[f"`{name}`", ", ".join(table.columns), table.about] for name, table in tidy_tables().items()],
        ),
        "checks": _table(
            ["check", "passes when"], [[f"`{name}`", kind.meaning] for name, kind in KINDS.items()]
        ),
    }


def _table(head: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *rows))


def _schema() -> dict[str, Any]:
    # Only some versions of msgspec state an empty default.
    schema = json.loads(json.dumps(msgspec.json.schema(ResultsFile)).replace(', "default": {}', ""))
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


def _keys(kind: type) -> str:
    rows = [f"| `{key.name}` | {_meaning(key)} |" for key in fields(kind)]
    return "\n".join(["| key | meaning |", "|---|---|", *rows])


def _meaning(field: Field[Any]) -> str:
    default = "" if field.default in (None, (), "", MISSING) else f" Default: `{json.dumps(field.default)}`."
    return str(field.metadata["help"]).replace("<", r"\<") + default


if __name__ == "__main__":
    for name, text in pages().items():
        Path(__file__).with_name(name).write_text(text, encoding="utf-8")
