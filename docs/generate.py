"""Write the schema, and the tables that come from the code's own declarations. Run `make docs`."""

import json
import re
from dataclasses import MISSING, Field, fields
from pathlib import Path
from typing import Any, get_args

import msgspec

from pdpreport.config.config_file import Details, FeatureNotes
from pdpreport.config.settings import Settings
from pdpreport.results.storage import ResultsFile
from pdpreport.results.verdicts import Severity
from pdpreport.topics import declared
from pdpreport.topics.checks.judging import KINDS
from pdpreport.topics.finding import FindingKind
from pdpreport.topics.tidy import tidy_tables

# In any page, the table that follows such a mark is written from the code.
_LIST = re.compile(r"(<!-- Written by `make docs`: (\w+) -->)\n(?:\|.*\n)*")


def pages() -> dict[str, str]:
    written = {"results.schema.json": json.dumps(_schema(), indent=1) + "\n"}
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
        "settings": _keys(Settings),
        "report": _keys(Details),
        "features": _keys(FeatureNotes),
        "findings": _table(
            ["code", "severity", "raised when"],
            [[f"`{kind.code}`", kind.severity, kind.when] for kind in findings],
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
    first, *rest = (f"| {' | '.join(row)} |" for row in (head, *rows))
    return "\n".join([first, "|---" * len(head) + "|", *rest])


def _schema() -> dict[str, Any]:
    # Only some versions of msgspec state an empty default.
    schema = json.loads(json.dumps(msgspec.json.schema(ResultsFile)).replace(', "default": {}', ""))
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


def _keys(kind: type) -> str:
    return _table(["key", "meaning"], [[f"`{key.name}`", _meaning(key)] for key in fields(kind)])


def _meaning(field: Field[Any]) -> str:
    default = "" if field.default in (None, (), "", MISSING) else f" Default: `{json.dumps(field.default)}`."
    return str(field.metadata["help"]).replace("<", r"\<") + default


if __name__ == "__main__":
    for name, text in pages().items():
        Path(__file__).with_name(name).write_text(text, encoding="utf-8")
