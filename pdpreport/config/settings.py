"""Every setting, declared once. Python, the command line, the config file and the docs read it here."""

import dataclasses
import datetime
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta

from pdpreport.config.limits import MAX_BINS, MAX_GRID_POINTS, MAX_ICE_LINES, MAX_REFITS
from pdpreport.errors import PdpReportError, suggestion

# A feature's value. Dates are ISO 8601 text, and None is the missing value.
Value = bool | int | float | str | None
Scale = Literal["response", "link", "relativity"]
Task = Literal["probability", "mean", "quantile", "ranking", "hazard", "unknown"]  # what a prediction is
Spacing = Literal["even", "quantile", "unique"]
EngineChoice = Literal["auto", "predict", "trees"]
DataRole = Literal["train", "validation", "test", "production"]
Names = tuple[str, ...]
Points = Annotated[tuple[Value, ...], Meta(min_length=1, max_length=MAX_GRID_POINTS)]
Edges = Annotated[tuple[int | float | str, ...], Meta(min_length=2, max_length=MAX_BINS + 1)]
Percent = Annotated[float, Meta(ge=0, le=100)]

# How a setting is typed on the command line; flags.py has a reader for each.
Form = Literal["word", "names", "numbers", "pairs", "named lists", "class names"]

T = TypeVar("T")


def option(default: Any, form: Form, metavar: str, text: str) -> Any:
    """A dataclass field that is also a command-line option."""
    metadata = {"form": form, "metavar": metavar, "help": text}
    if default == {}:
        return field(default_factory=dict, metadata=metadata)
    return field(default=default, metadata=metadata)


@dataclass(frozen=True)
class Settings:
    features: Names | None = option(
        None, "names", "A,B", "Features to explain. Default: all that the model uses."
    )
    categorical: Names = option(
        (), "names", "A,B", "Columns to treat as categories, besides text, bool and what the model encodes."
    )
    fixed: Names = option((), "names", "A,B", "Columns that the model reads but that are never swept.")
    exposure: str | None = option(
        None, "word", "COL", "Exposure column of a count model. Rows are weighted by it and shown as rates."
    )
    offset: str | None = option(None, "word", "COL", "Column added to the model's margin, never swept.")
    task: Task | None = option(
        None,
        "word",
        "TASK",
        "What is predicted: probability, mean, quantile, ranking, hazard or unknown. "
        "Default: what the model states, or a mean.",
    )
    quantile: Annotated[float, Meta(gt=0, lt=1)] | None = option(
        None, "word", "LEVEL", "Level of the quantile that is predicted, such as 0.9. Sets task to quantile."
    )
    grid: Spacing = option(
        "even", "word", "KIND", "Spacing of a number's grid: even, quantile or unique (every observed value)."
    )
    grid_points: Annotated[int, Meta(ge=2, le=MAX_GRID_POINTS)] = option(
        50, "word", "N", "Points on a number's grid."
    )
    percentiles: tuple[Percent, Percent] = option(
        (5.0, 95.0), "numbers", "LOW,HIGH", "Percentiles at which the grid starts and ends."
    )
    values: dict[str, Points] = option(
        {}, "named lists", "FEATURE=V,V", "A feature's grid, used exactly as given, in named pairs too."
    )
    bins: Annotated[int, Meta(ge=1, le=MAX_BINS)] = option(
        20, "word", "N", "Bins of the binned view and of ALE."
    )
    breaks: dict[str, Edges] = option(
        {}, "named lists", "FEATURE=E,E", "A feature's bin edges, for the binned view and ALE."
    )
    pairs: tuple[tuple[str, str], ...] | None = option(
        None, "pairs", "A,B", "Pairs of features to draw. Default: the strongest found."
    )
    groups: dict[str, Names] = option(
        {}, "named lists", "NAME=A,B", "Features to move together, besides the dependent clusters found."
    )
    outputs: Names | None = option(
        None, "names", "A,B", "Classes or outputs to show. Default: the second of two classes, else all."
    )
    class_names: Names | dict[str, str] | None = option(
        None, "class names", "NAME,NAME", "Display names of the classes, in the model's order or by label."
    )
    scale: Scale = option(
        "response",
        "word",
        "SCALE",
        "response; link, for log-odds or the log of a log-link model; or relativity, for ratios to a base.",
    )
    rows: Literal["auto", "all"] | Annotated[int, Meta(ge=1)] = option(
        "auto",
        "word",
        "N",
        "Rows to average: a number, all, or auto (all for trees and linear models, else at most 2,000).",
    )
    seed: Annotated[int, Meta(ge=0)] = option(0, "word", "N", "Seed of the row sample.")
    engine: EngineChoice = option(
        "auto",
        "word",
        "NAME",
        "predict calls the model; trees reads its trees; auto reads trees or coefficients if it can.",
    )
    jobs: int | None = option(None, "word", "N", "Workers on this machine. Default: one for each core.")
    scheduler: str | None = option(
        None, "word", "ADDRESS", "Dask scheduler on which to call the model. Needs the dask extra."
    )
    min_rows: Annotated[int, Meta(ge=1)] = option(5, "word", "N", "Fewest rows behind a mean.")
    ice_lines: Annotated[int, Meta(ge=0, le=MAX_ICE_LINES)] = option(
        0, "word", "N", "Individual rows' curves to draw and store."
    )
    by: str | None = option(
        None, "word", "COL", "Column whose levels, or quartiles, each get curves and a fit."
    )
    data_role: DataRole | None = option(
        None, "word", "ROLE", "What the table is: train, validation, test or production. Default: not stated."
    )
    refits: Annotated[int, Meta(ge=0, le=MAX_REFITS)] = option(
        0,
        "word",
        "N",
        "Times to fit the model again on half of the rows, for a band around each curve. Try 15.",
    )
    cutoff: Annotated[float, Meta(ge=-1e300, le=1e300)] | None = option(
        None,
        "word",
        "X",
        "Prediction at or above which the decision changes. Default: the model's own, if it has one.",
    )

    def named_features(self) -> dict[str, Names]:
        """The features that each setting names and that must therefore have a curve."""
        return {
            "features": self.features or (),
            "values": tuple(self.values),
            "breaks": tuple(self.breaks),
            "pairs": tuple(name for pair in self.pairs or () for name in pair),
            "groups": tuple(name for group in self.groups.values() for name in group),
        }


@dataclass(frozen=True)
class ReadOptions:
    """How a data file is read. Results store them, so that `verify` reads it alike."""

    sheet: str | None = option(None, "word", "NAME", "Sheet of an Excel workbook.")
    encoding: str | None = option(None, "word", "NAME", "Text encoding, such as cp1251. Default: detected.")
    separator: str | None = option(None, "word", "CHAR", "Field separator, or tab. Default: detected.")
    header_row: Annotated[int, Meta(ge=0)] | None = option(
        None, "word", "N", "Row of the column names, from 1; 0 if there is none. Default: detected."
    )
    decimal: Literal[".", ","] | None = option(None, "word", "CHAR", "Decimal mark. Default: detected.")
    date_format: str | None = option(None, "word", "FORMAT", "As in %d/%m/%Y. Default: detected.")
    missing: tuple[str, ...] | None = option(
        None, "names", "A,B", "The only texts, besides an empty cell, that mean missing. Default: detected."
    )


def make_settings(given: Mapping[str, Any]) -> Settings:
    """Check settings as typed in Python, on the command line or in a config file."""
    plain = {key: built_in(value) for key, value in given.items() if value is not None}
    for key in {"features", "categorical", "fixed", "outputs"} & plain.keys():
        plain[key] = _names(plain[key] if isinstance(plain[key], list) else [plain[key]])
    for key in {"pairs", "groups", "class_names", "exposure", "offset", "by"} & plain.keys():
        plain[key] = _names(plain[key])
    if plain.get("cutoff", 0) is None:
        raise PdpReportError("cutoff cannot be nan. Give it a value, or leave it out.")
    settings = convert(plain, Settings, "setting")
    _check_relations(settings)
    return settings


def convert(given: Mapping[str, Any], kind: type[T], noun: str) -> T:
    """Build a dataclass from a mapping, naming any key or value that does not fit."""
    fields = {entry.name: entry for entry in dataclasses.fields(kind)}  # type: ignore[arg-type]
    checked = {}
    for key, value in given.items():
        if key not in fields:
            raise PdpReportError(f"Unknown {noun} {key!r}. {suggestion(key, fields)}")
        try:
            checked[key] = msgspec.convert(value, fields[key].type, strict=False)
        except (msgspec.ValidationError, OverflowError) as error:
            cause = "" if "enum value" in str(error) else str(error).replace("`", "") + ". "
            meaning = fields[key].metadata.get("help", "")
            raise PdpReportError(f"The {noun} {key} cannot be {value!r:.80}. {cause}{meaning}") from None
    return kind(**checked)


def built_in(value: Any) -> Any:
    """NumPy and pandas values as the built-in types that a results file can hold."""
    if isinstance(value, Mapping):
        return {str(key): built_in(item) for key, item in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, str | bytes):
        return [built_in(item) for item in value]
    if type(value).__name__ in {"NAType", "NaTType"}:
        return None
    if type(value).__name__ == "datetime64":
        return str(value)
    if isinstance(value, datetime.date):
        return value.isoformat()
    value = value.item() if hasattr(value, "item") else value
    return None if isinstance(value, float) and math.isnan(value) else value


def _names(value: Any) -> Any:
    """Columns and classes may be named by numbers; inside the package every name is text."""
    if isinstance(value, dict):
        return {key: _names(item) for key, item in value.items()}
    return [_names(item) for item in value] if isinstance(value, list) else str(value)


def _check_relations(settings: Settings) -> None:
    low, high = settings.percentiles
    if low >= high:
        raise PdpReportError(f"percentiles must rise, as in (5, 95), not ({low:g}, {high:g}).")
    if high < 1:
        raise PdpReportError(f"percentiles run from 0 to 100: use ({100 * low:g}, {100 * high:g}).")
    if settings.jobs is not None and settings.jobs < 1 and settings.jobs != -1:
        raise PdpReportError("jobs must be 1 or more. Leave it out to use every core.")
    if settings.quantile is not None and settings.task not in (None, "quantile"):
        raise PdpReportError(f"quantile is given, but task is {settings.task}. Leave out one of the two.")
    if 0 < settings.refits < 3:
        raise PdpReportError("A band needs at least 3 refits, and 15 are advised.")
    for key in ("features", "outputs"):
        if getattr(settings, key) == ():
            raise PdpReportError(f"{key} is empty. Name at least one, or leave the setting out.")
    for first, second in settings.pairs or ():
        if first == second:
            raise PdpReportError(f"A pair needs two different features, not {first!r} twice.")
    for name, members in settings.groups.items():
        if len(set(members)) < 2:
            raise PdpReportError(f"The group {name!r} needs at least two different features.")
    for name, points in (settings.values | settings.breaks).items():
        if any(isinstance(point, float) and math.isinf(point) for point in points):
            raise PdpReportError(f"The values and breaks of {name!r} must be finite.")
    for name, edges in settings.breaks.items():
        numbers = [edge for edge in edges if not isinstance(edge, str)]
        if any(lower >= upper for lower, upper in pairwise(numbers)):
            raise PdpReportError(f"The breaks of {name!r} must rise from first to last.")
