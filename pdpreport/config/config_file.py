"""pdpreport.toml: what the model's owner says about the model, and what they expect of it."""

import datetime
import hashlib
import json
import os
import re
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import MISSING, dataclass, field, fields
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from msgspec import Meta

from pdpreport.config.limits import MAX_CONFIG_BYTES, MAX_NESTING, MAX_SPECIAL_CODES, is_too_deep
from pdpreport.config.logo import logo_url
from pdpreport.config.sections import OwnerSection, read_sections
from pdpreport.config.settings import Value, built_in, convert, make_settings
from pdpreport.errors import PdpReportError, quoted, suggestion

Direction = Literal["increasing", "decreasing", "flat"]
Whom = Literal["average", "real rows", "every row"]
HoldsFor = Literal[Whom, "any input"]
LimitName = Literal[
    "max_change",
    "max_unlikely_share",
    "max_shape_change",
    "max_level_shift",
    "max_fit_loss",
    "max_flipped_share",
    "max_row_change",
    "min_fit",
    "max_psi",
]
CheckName = Literal[Direction, LimitName]
Detail = Literal["brief", "standard", "full"]
Format = Literal["number", "percent", "currency", "thousands"]
Amount = Annotated[float, Meta(ge=0, le=1e300)]
Share = Annotated[float, Meta(ge=0, le=1)]
ConfigSource = str | os.PathLike[str] | Mapping[str, Any]

_TOO_DEEP = f"A config may be nested at most {MAX_NESTING} deep."
DECLARED = ("special", "order", "base", "formula")  # the keys of a feature that change its numbers


def _key(default: Any, text: str) -> Any:
    return field(default=default, metadata={"help": text})


@dataclass(frozen=True)
class Details:
    title: str = _key("", "Title on the first page.")
    model: str = _key("", "The model's name.")
    version: str = _key("", "The model's version, in quotes.")
    owner: str = _key("", "Who answers for the model.")
    purpose: str = _key("", "What the model is used for.")
    data: str = _key("", "What the rows are and where they come from.")
    date: str = _key("", "The report's date. Default: the day of the run.")
    reviewers: tuple[str, ...] = _key((), 'Who signs, as "Name" or, for email drafts, "Name <address>".')
    logo: str = _key("", "A PNG, JPEG or SVG file, relative to the config file.")
    paper: Literal["A4", "Letter"] = _key("A4", 'The paper size is "A4" or "Letter".')
    detail: Detail = _key("standard", 'How much the pages show: "brief", "standard" or "full".')
    statement: str = _key(
        "", "What the reviewers attest by signing. Default: that they have reviewed the report."
    )
    format: Format | None = _key(
        None,
        'Of predictions: "number", "percent", "currency" or "thousands". Default: percent for probabilities.',
    )
    unit: str = _key("", "Unit of the predictions, or the sign of their currency.")


@dataclass(frozen=True)
class FeatureNotes:
    label: str = _key("", "Name to show in place of the column's.")
    unit: str = _key("", "Unit of the feature's values.")
    comment: str = _key("", "The owner's comment, printed with the curve.")
    expect: Direction | None = _key(None, 'How the curve should run: "increasing", "decreasing" or "flat".')
    tolerance: Amount = _key(0.0, "Largest move against the expectation that passes, in the curve's units.")
    output: str | None = _key(
        None, "The class or output that the expectation is about, if there are several."
    )
    holds_for: HoldsFor | None = _key(
        None, 'Whom it is about: "average", "real rows", "every row" or "any input". Default: the first two.'
    )
    max_change: Amount | None = _key(None, "Largest change of this curve, in place of that under [checks].")
    format: Format = _key("number", 'Of its values: "number", "percent", "currency" or "thousands".')
    special: dict[str, str] | None = _key(
        None, 'Codes that are no amounts, as [-9, -7] or {"-9" = "no record"}.'
    )
    order: tuple[Value, ...] = _key(
        (), "A category's levels in order. With all of them, it can be expected to rise."
    )
    base: Value = _key(None, "The value whose relativity is 1. Default: the heaviest level, or the median.")
    formula: str | bool | None = _key(
        None,
        'How it is computed from other columns, as "debt / income"; or false, to deny a tie that was found.',
    )


@dataclass(frozen=True)
class Limits:
    max_change: Amount | None = _key(None, "Largest change of any curve since a baseline.")
    max_unlikely_share: Share | None = _key(None, "Largest share of unlikely rows behind any curve, 0 to 1.")
    max_shape_change: Amount | None = _key(None, "Largest change of any curve once both are centred.")
    max_level_shift: Amount | None = _key(None, "Largest change of any curve's mean over the data.")
    max_fit_loss: Amount | None = _key(
        None, "Largest fall since the baseline in AUC, or in the share explained."
    )
    max_flipped_share: Share | None = _key(
        None, "Largest share of rows with another decision than the baseline model's, 0 to 1."
    )
    max_row_change: Amount | None = _key(
        None, "Largest change from the baseline model's prediction, for 99% of the rows."
    )
    min_fit: Share | None = _key(None, "Lowest AUC, or share explained, on any table but the training data.")
    max_psi: Amount | None = _key(None, "Largest PSI of the score, or of any input, in any sample.")


@dataclass(frozen=True)
class Waiver:
    check: CheckName = _key(MISSING, "The check, as the `checks` table names it.")
    up_to: Amount = _key(
        MISSING, "The largest breach that is accepted, in the check's units. Of min_fit, the shortfall."
    )
    reason: str = _key(MISSING, "Why it is accepted.")
    approver: str = _key(MISSING, "Who accepted it.")
    until: datetime.date = _key(MISSING, "The last day on which it holds, as 2027-06-30.")
    feature: str | None = _key(
        None, "The feature in breach. Left out, it is a limit under [checks] as a whole."
    )


@dataclass(frozen=True)
class Config:
    """All of the file but [settings], which are merged with the run's own."""

    report: Details = field(default_factory=Details)
    features: dict[str, FeatureNotes] = field(default_factory=dict)
    checks: Limits = field(default_factory=Limits)
    waivers: tuple[Waiver, ...] = ()
    sections: tuple[OwnerSection, ...] = ()

    def notes(self, feature: str) -> FeatureNotes:
        return self.features.get(feature, FeatureNotes())


@dataclass(frozen=True)
class ComparisonSources:
    """The samples, the other models and the function that refits. Text names a file."""

    samples: Mapping[str, Any] = field(default_factory=dict)
    challengers: Mapping[str, Any] = field(default_factory=dict)
    fit: Any = None
    baseline_model: Any = None

    def overridden(self, other: "ComparisonSources") -> "ComparisonSources":
        samples, challengers = {**self.samples, **other.samples}, {**self.challengers, **other.challengers}
        return ComparisonSources(samples, challengers, other.fit or self.fit, other.baseline_model)


def read_config(source: ConfigSource | None) -> tuple[Config, dict[str, Any]]:
    """Read a file, or a mapping of the same shape, into the config and its [settings]."""
    return read_whole_config(source)[:2]


def read_whole_config(source: ConfigSource | None) -> tuple[Config, dict[str, Any], ComparisonSources]:
    if source is None or isinstance(source, Mapping):
        return _from_mapping(source or {}, Path())
    path = Path(source)
    try:
        return _from_mapping(_parse(path), path.parent)
    except PdpReportError as error:
        raise PdpReportError(f"{path}: {error}") from None


def check_feature_names(config: Config, valid: Iterable[str]) -> None:
    names = list(valid)
    for name in config.features:
        if name not in names:
            raise PdpReportError(f"The config names {name!r}, which is no feature. {suggestion(name, names)}")


def _parse(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_CONFIG_BYTES + 1)
        if len(content) > MAX_CONFIG_BYTES:
            raise PdpReportError(f"A config file may hold at most {MAX_CONFIG_BYTES // 2**20} MB.")
        return tomllib.loads(content.decode("utf-8-sig"))
    except OSError as error:
        raise PdpReportError(f"{error.strerror}. `pdpreport init` writes a config file.") from None
    except UnicodeDecodeError:
        raise PdpReportError("TOML files are UTF-8, and this one is not. Save it as UTF-8.") from None
    except ValueError as error:
        is_repeated = any(word in str(error) for word in ("twice", "overwrite"))
        remedy = "Edit the one that is already there" if is_repeated else "Text needs straight double quotes"
        raise PdpReportError(f"Not valid TOML: {error}. {remedy}.") from None
    except RecursionError:
        raise PdpReportError(_TOO_DEEP) from None


def _from_mapping(
    document: Mapping[str, Any], folder: Path
) -> tuple[Config, dict[str, Any], ComparisonSources]:
    if is_too_deep(document):
        raise PdpReportError(_TOO_DEEP)
    sections = ("report", "settings", "features", "checks", "samples", "challengers")
    for name in document:
        if name not in (known := (*sections, "waivers", "sections")):
            raise PdpReportError(f"Unknown config section {name!r}. {suggestion(name, known)}")
    report, settings, features, checks, *named = (_table(document.get(name, {}), name) for name in sections)
    samples, challengers = (
        {str(name): _located(file, folder) for name, file in part.items()} for part in named
    )
    fit = settings.pop("fit", None)
    make_settings(settings)
    config = Config(
        report=_details(report, folder),
        features={str(name): _notes(str(name), notes) for name, notes in features.items()},
        checks=convert(_plain(checks, "checks"), Limits, "[checks] key"),
        waivers=_waivers(document.get("waivers", [])),
        sections=read_sections(document.get("sections", []), folder),
    )
    return config, settings, ComparisonSources(samples, challengers, fit and _located(fit, folder))


def _located(name: Any, folder: Path) -> str:
    """Files lie relative to the config file. A `module:name` is no file."""
    if not isinstance(name, str | os.PathLike):
        raise PdpReportError(
            f"A sample, a challenger or fit is the name of a file, in quotes, unlike {name!r:.60}."
        )
    is_module = re.fullmatch(r"[\w.]+(?<!\.py):[\w.]+", str(name))
    return str(name) if is_module else str(folder / name)


def _table(value: Any, name: str) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        raise PdpReportError(f"{name} must be a table of keys, written under the heading [{name}].")
    return dict(value)


def _plain(keys: Mapping[str, Any], heading: str) -> dict[str, Any]:
    """Elsewhere NaN stands for "not set", which here would make a check vanish."""
    plain: dict[str, Any] = built_in(keys)
    for key, value in keys.items():
        if value is not None and plain[str(key)] is None:
            raise PdpReportError(f"[{heading}] {key} cannot be {value}. Give it a value, or leave it out.")
    return plain


def _waivers(given: Any) -> tuple[Waiver, ...]:
    if not isinstance(given, list | tuple) or not all(isinstance(keys, Mapping) for keys in given):
        raise PdpReportError("Write each waiver under a heading of its own, with two brackets: [[waivers]].")
    return tuple(_waiver(_plain(keys, "[waivers]"), number) for number, keys in enumerate(given, start=1))


def _waiver(keys: dict[str, Any], number: int) -> Waiver:
    names = [key.name for key in fields(Waiver)]
    needed = [name for name in names if name != "feature" or keys.get("check") in get_args(Direction)]
    lacking = [name for name in needed if keys.get(name) is None or not str(keys[name]).strip()]
    if lacking and keys.keys() <= set(names):
        raise PdpReportError(f"Waiver {number} lacks {quoted(lacking)}. A waiver needs {quoted(needed)}.")
    return convert(keys, Waiver, "[[waivers]] key")


def _details(given: dict[str, Any], folder: Path) -> Details:
    # A version such as 1.10 is left to fail: as a number it would silently print as 1.1.
    for key in {"date", "version"} & given.keys():
        if isinstance(given[key], datetime.date | int):
            given[key] = str(given[key])
    if isinstance(given.get("reviewers"), str):
        given["reviewers"] = [given["reviewers"]]
    if isinstance(given.get("paper"), str):
        given["paper"] = given["paper"].capitalize()
    if given.get("logo") and isinstance(given["logo"], str | os.PathLike):
        given["logo"] = logo_url(folder / given["logo"])
    details = convert(given, Details, "[report] key")
    for reviewer in details.reviewers:
        if re.search("[,;]", reviewer.partition("@")[2].rpartition("@")[0]):
            raise PdpReportError(
                f'The reviewer {reviewer!r:.80} has several addresses. Write a list, as in ["a@x", "b@x"].'
            )
    return details


def _notes(feature: str, value: Any) -> FeatureNotes:
    heading = f'features."{feature}"'
    given = _plain(_table(value, heading), heading)
    if given.get("special") is not None:
        given["special"] = _codes(given["special"], heading)
    for key, item in given.items():
        if isinstance(item, Mapping) and key != "special":
            raise PdpReportError(f'A name with a dot needs quotes: write [features."{feature}.{key}"].')
    if "output" in given:
        given["output"] = str(given["output"])
    notes = convert(given, FeatureNotes, f"[{heading}] key")
    if notes.formula is True:
        raise PdpReportError(f'[{heading}] formula cannot be true. Write it out, as "debt / income".')
    if notes.expect is None and (notes.tolerance or notes.output or notes.holds_for):
        raise PdpReportError(
            f"[{heading}] has a tolerance, an output or holds_for, but no expect. Add expect."
        )
    return notes


def config_identity(source: ConfigSource | None) -> tuple[str, str] | None:
    """Its name and its SHA-256: a file's, or that of a mapping's text."""
    if source is None:
        return None
    if isinstance(source, Mapping):
        return "", hashlib.sha256(
            json.dumps(_with_text_keys(source), sort_keys=True, default=str).encode()
        ).hexdigest()
    return Path(source).name, hashlib.sha256(Path(source).read_bytes()).hexdigest()


def _with_text_keys(part: Any) -> Any:
    return (
        {str(key): _with_text_keys(item) for key, item in part.items()} if isinstance(part, Mapping) else part
    )


def _codes(given: Any, heading: str) -> dict[str, str]:
    """Each special code in one spelling, with its label."""
    listed = given if isinstance(given, list) else [given]
    labelled = given.items() if isinstance(given, Mapping) else [(code, "") for code in listed]
    try:
        codes = {f"{float(str(code).replace('−', '-')):.15g}": label for code, label in labelled}
    except ValueError:
        raise PdpReportError(
            f"[{heading}] special cannot be {given!r:.80}. "
            'Write numbers, as [-9, -7] or {"-9" = "no record"}.'
        ) from None
    if len(codes) > MAX_SPECIAL_CODES:
        raise PdpReportError(
            f"[{heading}] has {len(codes)} special codes, and the limit is {MAX_SPECIAL_CODES}."
        )
    return codes
