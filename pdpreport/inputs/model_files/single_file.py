"""One model file, whose format is told from its first bytes."""

import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import joblib

from pdpreport.errors import PdpReportError
from pdpreport.libraries.common.dispatch import entries
from pdpreport.libraries.common.optional import require

_TABLE_SUFFIXES = (".csv", ".tsv", ".parquet", ".xlsx")


def load_file(path: Path, trust: Sequence[str]) -> Any:
    with path.open("rb") as file:
        start = file.read(256)
    suffixes = [suffix.lower() for suffix in path.suffixes]
    if any(suffix in _TABLE_SUFFIXES for suffix in suffixes):
        raise PdpReportError(f"{path.name} is a table. Name the model first, then the data.")
    if start.startswith(b"version https://git-lfs"):
        raise PdpReportError(f"{path.name} is a Git LFS pointer, not the model. Run: git lfs pull")
    if ".skops" in suffixes:
        return _load_skops(path, trust)
    for library in entries():
        if (model := library.load(path, start)) is not None:
            return model
    if start.startswith(b"PK"):
        raise PdpReportError(
            f"{path.name} is an archive. A skops file must end in .skops. For any other library, write a "
            "function from a DataFrame to predictions and give it as file.py:name."
        )
    return _unpickle(path)


def _unpickle(path: Path) -> Any:
    # A pickle names the modules of the user's own classes, which a script would find in its folder.
    folders = [str(Path.cwd()), str(path.resolve().parent)]
    sys.path.extend(folder for folder in folders if folder not in sys.path)
    return joblib.load(path)


def _load_skops(path: Path, trust: Sequence[str]) -> Any:
    skops = require("skops.io", "skops files")
    untrusted = skops.get_untrusted_types(file=path)
    known = "|".join(pattern for library in entries() for pattern in library.skops_types)
    unknown = [name for name in untrusted if name not in trust and not re.fullmatch(known, name)]
    if unknown:
        raise PdpReportError(
            f"{path.name} holds types that could run code. If you trust them, add: "
            + " ".join(f"--trust {name}" for name in unknown)
        )
    return skops.load(path, trusted=untrusted)
