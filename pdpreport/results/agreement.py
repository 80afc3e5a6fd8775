"""Hold a stored results file against one computed anew. Every field counts, unless excused by name."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

import msgspec

from pdpreport.results.definitions import MOST_LEVELS
from pdpreport.results.explanation import Explanation
from pdpreport.results.identity import data_likeness, model_likeness
from pdpreport.results.migrate import as_held, later_codes, remeasured, written_before
from pdpreport.results.storage import ResultsFile
from pdpreport.version import __version__

# Of the predictions' standard deviation: more than another machine's rounding, less than any digit printed.
TOLERANCE = 1e-5
_IN_PREDICTION_UNITS = {
    *("pd", "ale", "importance", "mean_pd", "low", "high", "lines", "unevenness", "sampling_error"),
    *("mean_up", "mean_down", "predicted", "predicted_sd", "actual", "h", "violation", "after", "mean", "sd"),
    *("usual_sd", "before", "centred", "size"),
}
_OTHER_TOLERANCE = 1e-4  # for shares, associations and the like

_COMPARED = r"changes|whole|features_added|dropped\.trial"
# What a run is given or notes down, and so cannot compute. Each pattern matches the start of a field's path.
_GIVEN = {
    "config|settings|first_release|signed|format_version": "the config and the settings",
    r"record\.(created|command|versions|files)": "the record's time, command, versions and file names",
    r"record\.(config|baseline)|compared\.file": "the hashes of files that were not given",
    rf"(comparison|earlier)\.((?!{_COMPARED})|\w+\.(before|mean_before|levels_))": "the baseline itself",
}
_WORDS = r"(checks|findings|data\.notices)\.(claim|detail|message|doubt)|data\.(notes|file_notes)"
_NAMES = (
    r"prediction\.(model|target|outputs\.(label|name))|(trials|constraints|\w+\.dropped|data\.(fit|skill)|fits)\b.*\.output"
    r"|compared\.(notices|model|also_reads)"
    r"|data\.(weight$|unread|file_notes)"
)
_MACHINE = r"method\.(engine|fallbacks)|compared\.engine|data\.version_notices"


@dataclass(frozen=True)
class Agreement:
    differing: list[str]  # the parts in which the file is wrong
    unchecked: list[str]


def compare(
    document: dict[str, Any],
    stored: Explanation,
    fresh: ResultsFile,
    not_given: Collection[tuple[str, str]] = (),
) -> Agreement:
    """`document` is the file as written, without the defaults that loading gives to later fields.

    `not_given` has the kind and the name of each part that could not be computed again.
    """
    old, new = stored.record, fresh.explanation.record
    written_by = old.versions.get("pdpreport", "")
    same_release = written_by == __version__
    same_files = bool(model_likeness(old, new).file and data_likeness(old, new).file)
    excuses = {
        _WORDS: not same_release and "its words, which another release may choose otherwise",
        _NAMES: not same_files and "names and notes that depend on how the inputs were passed",
        _MACHINE: not (same_files and old.versions == new.versions)
        and "what depends on the versions installed",
        r"features\.dependence|associations|groups": written_before(stored, (0, 2))
        and any(each.kind == "categorical" and each.distinct > MOST_LEVELS for each in stored.features)
        and "dependence, which its release measured with the rarer levels pooled",
        **remeasured(stored),
        r"(record|compared)\.modules": "the list of local modules, which depends on how the model was passed",
        r"record\.model_fingerprint|compared\.fingerprint": "the model's fingerprint, "
        "which loading it elsewhere can change",
    }
    computed = as_held(stored, document, msgspec.json.decode(msgspec.json.encode(fresh)))
    unchecked = [
        words for pattern, words in _GIVEN.items() if stored.comparison or "comparison" not in pattern
    ]
    unchecked += [
        f"the {kind} {name!r}, for want of --{kind}" if name else "the refits, for want of --fit"
        for kind, name in not_given
    ]
    document = _without(not_given, document)
    computed = _without(not_given, computed)
    for holder, key in ((computed, "findings"), (computed["explanation"]["data"], "notices")):
        later = [each for each in holder[key] if each["code"] in later_codes(stored)]
        holder[key] = [each for each in holder[key] if each not in later]
        unchecked += [f"{each['code']}, a finding of later releases" for each in later]

    differing, tolerance = [], TOLERANCE * min(stored.prediction.yardstick)
    for fault, path, part in _differences(_arranged(document), _arranged(computed), tolerance, "", ""):
        if any(re.match(pattern, path) for pattern in _GIVEN):
            continue
        excuse = fault or next(
            filter(None, (why for pattern, why in excuses.items() if re.match(pattern, path))), ""
        )
        if excuse:
            unchecked.append(f"{path}, {fault}" if fault else excuse)
        else:
            differing.append(part)
    return Agreement(list(dict.fromkeys(differing)), list(dict.fromkeys(unchecked)))


def _arranged(document: dict[str, Any]) -> dict[str, Any]:
    """With lists of mixed standing split up, and a table's cells under the names of their columns."""
    whole = {**document["explanation"], **{key: document[key] for key in document if key != "explanation"}}
    lists: dict[str, list[Any]] = {
        key: [] for key in ("left_out", "unread", "notices", "notes", "file_notes", "version_notices")
    }
    for each in whole["data"]["left_out"]:
        lists["left_out" if each["read"] else "unread"].append(each)
    for each in whole["data"]["notices"]:
        kind = {"note": "notes", "version-mismatch": "version_notices"}.get(each["code"], "notices")
        lists["file_notes" if each.get("of_file") and kind == "notes" else kind].append(each)
    tables = {
        name: table | {"rows": [dict(zip(table["columns"], row, strict=True)) for row in table["rows"]]}
        for name, table in whole.get("tables", {}).items()
    }
    return whole | {"data": whole["data"] | lists, "tables": tables}


def _differences(
    old: Any, new: Any, tolerance: float, path: str, part: str
) -> Iterator[tuple[str, str, str]]:
    """For each: why the field cannot be compared, if so; its path; and the part that holds it."""
    if isinstance(old, dict) and isinstance(new, dict):
        part = repr(old["name"]) if path == "features" else part
        for key in old | new:
            inner = f"{path}.{key}".lstrip(".")
            if key in old and key in new:
                is_top = path in ("", "data", "record", "tables")
                yield from _differences(old[key], new[key], tolerance, inner, inner if is_top else part)
            elif key in old:
                yield "which this release does not compute", inner, part
            elif new[key]:
                yield "which the file does not hold", inner, part
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for pair in zip(old, new, strict=True):
            yield from _differences(pair[0], pair[1], tolerance, path, part)
    elif float in (kinds := {type(old), type(new)}) and kinds <= {int, float}:
        in_units = path.rpartition(".")[2] in _IN_PREDICTION_UNITS
        if abs(old - new) > (
            max(tolerance, 1e-9 * abs(old)) if in_units else _OTHER_TOLERANCE * max(1, abs(old))
        ):
            yield "", path, part
    elif old != new:
        yield "", path, part


def _without(parts: Collection[tuple[str, str]], document: dict[str, Any]) -> dict[str, Any]:
    """Less what rests on these samples, challengers or refits. Both sides are put in one order."""
    whole = dict(document["explanation"])
    samples = {name for kind, name in parts if kind == "sample"}
    for key in {"compared", "fits"} & whole.keys():
        kept = (each for each in whole[key] if (each["kind"], each["name"]) not in parts)
        whole[key] = sorted(kept, key=lambda each: (each["kind"], each["name"]))
    if "fits" in whole:
        whole["fits"] = [
            each
            | {
                "differences": sorted(
                    (one for one in each.get("differences", ()) if one["table"] not in samples),
                    key=lambda one: one["table"],
                )
            }
            for each in whole["fits"]
        ]
    if "actuals" in whole:
        whole["actuals"] = sorted(
            (each for each in whole["actuals"] if each["table"] not in samples),
            key=lambda each: each["table"],
        )
    if ("refits", "") in parts:
        whole["uncertainty"] = None
    return document | {"explanation": whole}
