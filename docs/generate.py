"""Write the pages that come from the code's own declarations. Run `make docs`."""

import json
from dataclasses import MISSING, Field, fields
from pathlib import Path
from typing import Any

import msgspec

from pdpreport.config.config_file import Details, FeatureNotes, Limits, Waiver
from pdpreport.config.settings import Settings
from pdpreport.results.storage import ResultsFile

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

### `[samples]` and `[challengers]`

Each key is a name, and its value a file, relative to the config file. `fit` under `[settings]` names the
function for refits, as `file.py:name`. See [comparisons](comparisons.md).

The [release guide](release.md) says how expectations and checks are judged.
"""


def pages() -> dict[str, str]:
    settings = [
        f"| `{each.name}` | `--{each.name.replace('_', '-')} {each.metadata['metavar']}` | {_meaning(each)} |"
        for each in fields(Settings)
    ]
    config = CONFIG_PAGE.format(
        settings="\n".join(["| setting | flag | meaning |", "|---|---|---|", *settings]),
        report=_keys(Details),
        features=_keys(FeatureNotes),
        checks=_keys(Limits),
        waivers=_keys(Waiver),
    )
    return {"settings.md": config, "results.schema.json": json.dumps(_schema(), indent=1) + "\n"}


def _schema() -> dict[str, Any]:
    # Only some versions of msgspec state an empty default.
    schema = json.loads(json.dumps(msgspec.json.schema(ResultsFile)).replace(', "default": {}', ""))
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


def _keys(kind: type) -> str:
    rows = [f"| `{each.name}` | {_meaning(each)} |" for each in fields(kind)]
    return "\n".join(["| key | meaning |", "|---|---|", *rows])


def _meaning(field: Field[Any]) -> str:
    default = "" if field.default in (None, (), "", MISSING) else f" Default: `{json.dumps(field.default)}`."
    return str(field.metadata["help"]).replace("<", r"\<") + default


if __name__ == "__main__":
    for name, text in pages().items():
        Path(__file__).with_name(name).write_text(text, encoding="utf-8")
