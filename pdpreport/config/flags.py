"""Settings and reading options as command-line flags, in both directions."""

import csv
import io
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import MISSING, Field, fields
from typing import Any, TypeVar

import click

from pdpreport.errors import PdpReportError

F = TypeVar("F", bound=Callable[..., Any])
_REPEATED = ("names", "pairs", "named lists", "class names")


def flags(kind: type) -> Callable[[F], F]:
    """Give a command one flag for each field of a dataclass."""

    def decorate(command: F) -> F:
        for field in reversed(fields(kind)):
            text, default = field.metadata["help"], field.default
            if default not in (None, (), MISSING):
                text += f" Default: {_listed(default) if isinstance(default, tuple) else default}."
            repeated = field.metadata["form"] in _REPEATED
            command = click.option(
                _flag(field), metavar=field.metadata["metavar"], multiple=repeated, help=text
            )(command)
        return command

    return decorate


def typed(kind: type, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of `kind` that were given on the command line, still as text, in their lists and tables."""
    return {
        field.name: _read(field, arguments[field.name])
        for field in fields(kind)
        if arguments[field.name] not in (None, ())
    }


def as_arguments(options: Any, names: Sequence[str]) -> list[str]:
    """The flags that would set these fields to the values they have."""
    words = []
    for field in fields(options):
        if field.name in names:
            words += [
                word
                for text in _written(field, getattr(options, field.name))
                for word in (_flag(field), text)
            ]
    return words


def _flag(field: Field[Any]) -> str:
    return "--" + field.name.replace("_", "-")


def _read(field: Field[Any], given: Any) -> Any:
    match field.metadata["form"]:
        case "numbers":
            return _split(given)
        case "names":
            return [name for text in given for name in _split(text)]
        case "pairs":
            return [_split(text) for text in given if text]
        case "named lists":
            lists = _each_once(field, given)
            return {
                name: _split(text) if field.name == "groups" else [_value(item) for item in _split(text)]
                for name, text in lists.items()
            }
        case "class names":
            names = [name for text in given for name in _split(text)]
            return (
                _each_once(field, names)
                if all("=" in name[1:] and name[0] not in "<>" for name in names)
                else names
            )
    return given


def _written(field: Field[Any], value: Any) -> list[str]:
    match field.metadata["form"]:
        case "word":
            return [str(value)]
        case "pairs":
            return [_listed(pair) for pair in value] or [""]
        case "named lists":
            return [f"{name}={_listed(items)}" for name, items in value.items()]
    return [
        _listed(f"{label}={name}" for label, name in value.items())
        if isinstance(value, dict)
        else _listed(value)
    ]


def _split(text: str) -> list[str]:
    """A list is one line of CSV, so a name that holds a comma goes in double quotes."""
    return [item.strip() for item in next(csv.reader([text.replace("\n", " ")], skipinitialspace=True), [])]


def _listed(items: Iterable[Any]) -> str:
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(
        str(item).removesuffix(".0") if isinstance(item, float) else item for item in items
    )
    return line.getvalue()


def _each_once(field: Field[Any], texts: Iterable[str]) -> dict[str, str]:
    named = {}
    for text in texts:
        name, equals, rest = (part.strip() for part in text.partition("="))
        if not equals:
            raise PdpReportError(f"Write {_flag(field)} as {field.metadata['metavar']}, not {text!r}.")
        if name in named:
            raise PdpReportError(f"{_flag(field)} names {name!r} twice. Keep the one that is meant.")
        named[name] = rest
    return named


def _value(text: str) -> Any:
    """A number only if it would be written back alike, so that a level such as 007 stays text."""
    for number in (int, float):
        try:
            if str(number(text)) == text and text != "nan":
                return number(text)
        except ValueError:
            continue
    return text or None
