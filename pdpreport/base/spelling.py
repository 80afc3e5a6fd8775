"""When two spellings name the same column, or the same level."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from decimal import Decimal
from typing import Any, TypeVar

import numpy as np
import pandas as pd

T = TypeVar("T")

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,3})?", re.ASCII)
_TRUTH = {"true": "1", "false": "0"}


def name_key(name: str) -> str:
    """A column name without its case and padding. LightGBM stores spaces as underscores."""
    return re.sub(r"\s", "_", unicodedata.normalize("NFKC", name).strip().casefold())


def bare_name_key(name: str) -> str:
    """Likewise without its punctuation, which ONNX converters replace."""
    return re.sub(r"\W", "_", name_key(name))


def level_key(level: Any) -> str:
    """A level without its type, padding and kind of space: 1, 1.0, " 1" and True are the same one."""
    if isinstance(level, np.datetime64 | pd.Timestamp):
        return str(pd.Timestamp(level).isoformat(sep=" ")).removesuffix(" 00:00:00")
    text = " ".join(unicodedata.normalize("NFC", str(level)).split())
    if _NUMBER.fullmatch(text):
        return format(Decimal(text).normalize() + 0, "f")
    return _TRUTH.get(text.casefold(), text)


def finder(known: Iterable[T], *keys: Callable[[Any], Any]) -> Callable[[Any], T | None]:
    """Look things up by the first of these keys under which exactly one of them matches."""
    items = list(known)
    indexes: list[dict[Any, list[T]]] = []

    def find(wanted: Any) -> T | None:
        for position, key in enumerate(keys):
            if position == len(indexes):  # built on first need: most names match exactly
                indexes.append(defaultdict(list))
                for item in items:
                    indexes[position][key(item)].append(item)
            matches = indexes[position].get(key(wanted), [])
            if len(matches) == 1:
                return matches[0]
        return None

    return find


def name_finder(names: Iterable[str]) -> Callable[[str], str | None]:
    return finder(names, str, name_key, bare_name_key)


def level_finder(levels: Iterable[Any]) -> Callable[[Any], Any]:
    return finder(levels, str, lambda level: str(level).strip(), level_key)
