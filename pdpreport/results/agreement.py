"""Hold a stored results file against one computed anew. Every field counts, unless excused by name."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, fields, is_dataclass
from typing import Any

import msgspec

from pdpreport.results.explanation import Explanation
from pdpreport.results.identity import data_likeness, model_likeness
from pdpreport.results.migrate import HELD_IN_PART, is_of_this_release, remeasured
from pdpreport.results.score_types import BASELINE
from pdpreport.results.storage import ResultsFile

Document = dict[str, Any]

# Of the predictions' standard deviation: more than another machine's rounding, less than any digit printed.
TOLERANCE = 1e-5
_IN_PREDICTION_UNITS = {
    *("pd", "ale", "importance", "mean_pd", "low", "high", "lines", "unevenness", "sampling_error"),
    *("mean_up", "mean_down", "predicted", "predicted_sd", "actual", "h", "violation", "after", "mean", "sd"),
    *("usual_sd", "before", "centred", "size", "step", "bound"),
}
_OTHER_TOLERANCE = 1e-4  # for shares, associations and the like
BASELINE_MODEL = ("baseline model", "")  # among the parts that were not given

# Each pattern matches the start of a field's path. First, what a run is given or notes down.
_COMPARED = r"changes|whole|features_added|recast|followed|dropped\.trial"
_NOTED = r"record\.(created|command|versions|files)"
_GIVEN = {
    "config|settings|first_release|signed|format_version": "the config and the settings",
    _NOTED: "the record's time, command, versions and file names",
    r"record\.(config|baseline)|(compared|baseline_model)\.file": "the hashes of files that were not given",
}
_FINDINGS = r"findings|(data|compared|baseline_model)\.notices"
_WORDS = (
    r"checks\.(claim|detail)|data\.(notes|file_notes|\w+\.(reason|doubt))|features\.dependence\.unmeasured"
    r"|prediction\.(model|outputs\.name)|(compared|comparison|baseline_model)\.model$"
)
_NAMES = (
    r"prediction\.(model|target|outputs\.(label|name))|(compared|baseline_model)\.(notices|model|also_reads)"
    r"|comparison\.(model$|(sample_fits\.metrics|fit)\.output)"
    r"|(trials|constraints|\w+\.dropped|data\.(fit|skill)|fits)\b.*\.output|data\.(weight$|unread|file_notes)"
)
_MACHINE = r"method\.(engine|fallbacks)|compared\.engine|data\.version_notices"
_NOT_HELD, _NOT_COMPUTED = "what the file does not hold", "what this release does not compute"


@dataclass(frozen=True)
class Agreement:
    differing: list[str]  # the parts in which the file is wrong
    unchecked: list[str]


@dataclass(frozen=True)
class _Difference:
    path: str
    part: str  # the feature or the section that holds it
    excuse: str = ""


def compare(
    document: Document, stored: ResultsFile, fresh: ResultsFile, not_given: Collection[tuple[str, str]] = ()
) -> Agreement:
    """`document` is the JSON that `stored` was read from.

    `not_given` has the kind and the name of each part that could not be computed again.
    """
    explanation, is_own = stored.explanation, is_of_this_release(stored.explanation)
    old, new = explanation.record, fresh.explanation.record
    same_files = model_likeness(old, new).file and data_likeness(old, new).file
    excuses = _GIVEN | _of_baseline(explanation, BASELINE_MODEL not in not_given)
    if not is_own:
        excuses[_FINDINGS] = "the findings, which another release chooses by other rules"
    unchecked = list(excuses.values())
    is_cloned = explanation.uncertainty and explanation.uncertainty.is_cloned
    refits = "the refits, whose clone this release refuses" if is_cloned else "the refits, for want of --fit"
    unnamed = {"refits": refits, BASELINE_MODEL[0]: "the baseline model, for want of --baseline-model"}
    unchecked += [
        f"the {kind} {name!r}, for want of --{kind}" if name else unnamed[kind] for kind, name in not_given
    ]

    # These are named only where they differ.
    excuses |= remeasured(explanation)
    if not is_own:
        excuses[_WORDS] = "its words, which another release may choose otherwise"
        document = _without_defaults(document, stored)
    if not same_files:
        excuses[_NAMES] = "names and notes that depend on how the inputs were passed"
    if not same_files or old.versions != new.versions:
        excuses[_MACHINE] = "what depends on the versions installed"
    excuses[r"(record|compared|baseline_model)\.modules"] = (
        "the list of local modules, which depends on how they were passed"
    )
    excuses[r"\w+\.(model_fingerprint|same_model)|(compared|baseline_model)\.fingerprint"] = (
        "the model's fingerprint, which loading it elsewhere can change"
    )

    comparer = _Comparer(TOLERANCE * min(explanation.prediction.yardstick), excuses, is_own)
    computed = msgspec.json.decode(msgspec.json.encode(fresh))
    found = list(comparer.differences(_arranged(document, not_given), _arranged(computed, not_given), "", ""))
    for excuse in dict.fromkeys(difference.excuse for difference in found if difference.excuse):
        paths = dict.fromkeys(difference.path for difference in found if difference.excuse == excuse)
        unchecked.append(f"{excuse} ({', '.join(paths)})" if excuse in (_NOT_HELD, _NOT_COMPUTED) else excuse)
    differing = (difference.part for difference in found if not difference.excuse)
    return Agreement(list(dict.fromkeys(differing)), list(dict.fromkeys(unchecked)))


def _of_baseline(explanation: Explanation, has_model: bool) -> dict[str, str]:
    """What stored results say of their baseline cannot be computed again, unless its model gives it."""
    model = explanation.baseline_model if has_model else None
    if model and model.pd_rows:
        return {r"comparison\.created": _GIVEN[_NOTED]}
    compared = rf"{_COMPARED}|fit|sample_fits" if model else _COMPARED
    pattern = rf"(comparison|earlier)\.((?!{compared})|\w+\.(before|mean_before|levels_))"
    return {pattern: "the baseline itself"} if explanation.comparison else {}


@dataclass(frozen=True)
class _Comparer:
    tolerance: float
    excuses: Mapping[str, str]
    is_whole: bool  # the file should hold all that was computed

    def differences(self, old: Any, new: Any, path: str, part: str) -> Iterator[_Difference]:
        if old == new:
            return
        if isinstance(old, dict) and isinstance(new, dict):
            part = repr(old["name"]) if path == "features" else part
            for key in old | new:
                inner = f"{path}.{key}".lstrip(".")
                if key in old and key in new:
                    is_top = path in ("", "data", "record")
                    yield from self.differences(old[key], new[key], inner, inner if is_top else part)
                elif old.get(key) or new.get(key):
                    yield self._at(inner, part, _NOT_COMPUTED if key in old else _NOT_HELD)
        elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
            for pair in zip(old, new, strict=True):
                yield from self.differences(pair[0], pair[1], path, part)
        elif float in (kinds := {type(old), type(new)}) and kinds <= {int, float}:
            in_units = path.rpartition(".")[2] in _IN_PREDICTION_UNITS
            allowed = (
                max(self.tolerance, 1e-9 * abs(old)) if in_units else _OTHER_TOLERANCE * max(1, abs(old))
            )
            if abs(old - new) > allowed:
                yield self._at(path, part)
        elif self.is_whole or not HELD_IN_PART.fullmatch(path):
            yield self._at(path, part)
        elif old is None or new is None:
            yield self._at(path, part, _NOT_HELD if old is None else _NOT_COMPUTED)
        else:
            yield from self._among(old, new, path, part)

    def _among(self, old: list[Any], new: list[Any], path: str, part: str) -> Iterator[_Difference]:
        """Each of the file's items must be one of those computed, in the same order."""
        candidates = iter(new)
        for item in old:
            attempts = (list(self.differences(item, candidate, path, part)) for candidate in candidates)
            matches = (found for found in attempts if all(difference.excuse for difference in found))
            yield from next(matches, [self._at(path, part)])
        yield self._at(path, part, _NOT_HELD)

    def _at(self, path: str, part: str, otherwise: str = "") -> _Difference:
        excuses = (words for pattern, words in self.excuses.items() if re.match(pattern, path))
        return _Difference(path, part, next(excuses, otherwise))


def _without_defaults(written: Any, loaded: Any) -> Any:
    """Opening and saving a file gives it the fields that its release lacked, each at its default."""
    if is_dataclass(loaded):
        unset = {field.name for field in fields(loaded) if getattr(loaded, field.name) == field.default}
        kept = (key for key in written if key not in unset)
        return {key: _without_defaults(written[key], getattr(loaded, key, None)) for key in kept}
    if isinstance(loaded, tuple) and loaded and is_dataclass(loaded[0]):
        return list(map(_without_defaults, written, loaded))
    return written


def _arranged(document: Document, not_given: Collection[tuple[str, str]]) -> Document:
    """In one order, with lists of mixed standing split up, and less what rests on the parts not given."""
    whole = {**document["explanation"], **{key: document[key] for key in document if key != "explanation"}}
    lists: dict[str, list[Any]] = {
        key: [] for key in ("left_out", "unread", "notices", "notes", "file_notes", "version_notices")
    }
    for column in whole["data"]["left_out"]:
        lists["left_out" if column["read"] else "unread"].append(column)
    for notice in whole["data"]["notices"]:
        kind = {"note": "notes", "version-mismatch": "version_notices"}.get(notice["code"], "notices")
        lists["file_notes" if notice.get("of_file") and kind == "notes" else kind].append(notice)
    whole["data"] = whole["data"] | lists
    whole["features"] = [feature | {"whole": _points(feature.get("whole"))} for feature in whole["features"]]

    def on_given_tables(items: list[Document]) -> list[Document]:
        kept = (item for item in items if ("sample", item["table"]) not in not_given)
        return sorted(kept, key=lambda item: item["table"])

    for key in ("compared", "fits"):
        kept = (item for item in whole.get(key, ()) if (item["kind"], item["name"]) not in not_given)
        # Segments come in their own order, and the others in that of the flags.
        whole[key] = sorted(kept, key=lambda item: (item["kind"], item["kind"] != "segment" and item["name"]))
    whole["fits"] = [
        fit | {"differences": on_given_tables(fit.get("differences", []))} for fit in whole["fits"]
    ]
    whole["actuals"] = on_given_tables(whole.get("actuals", []))
    absent = {name for kind, name in not_given if kind == "challenger"}
    if BASELINE_MODEL in not_given:
        absent, whole["baseline_model"] = {*absent, BASELINE}, None
    for key in {"scores", "score_stability", "affected"} & whole.keys():
        of_given = [item for item in whole[key] if item.get("other") not in absent]
        whole[key] = on_given_tables(sorted(of_given, key=lambda item: item.get("other") or ""))
    if whole.get("baseline_model") and whole["comparison"]:
        measured = (
            fit for fit in whole["comparison"]["sample_fits"] if ("sample", fit["name"]) not in not_given
        )
        whole["comparison"] = whole["comparison"] | {
            "sample_fits": sorted(measured, key=lambda fit: fit["name"])
        }
        # Its notices name the samples on which it could not be scored.
        whole["baseline_model"] = whole["baseline_model"] | ({"notices": []} if not_given else {})
    return whole | {"uncertainty": None} if ("refits", "") in not_given else whole


def _points(curve: Document | None) -> list[Document]:
    rows = zip(curve["values"], *curve["pd"], strict=True) if curve else ()
    points = ({"value": value, "pd": pd} for value, *pd in rows)
    return sorted(points, key=lambda point: repr(point["value"]))
