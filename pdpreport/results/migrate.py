"""All that is known of older results files: how to read them, and what of them can be computed again."""

import re
from dataclasses import replace
from typing import Any

from pdpreport.config.rules import rules_of
from pdpreport.results.explanation import Explanation

Document = dict[str, Any]

# The release in which a finding first appeared, unless that was the first. Earlier files cannot hold it.
_ADDED_IN = {
    (0, 2): (
        *("unsteady-model", "fit-implausible", "check-cannot-fail", "outside-training", "levels-ignored"),
        *("fit-too-good", "stray-values", "change-beyond-chart", "pass-contradicted", "baseline-fit"),
        *("challenger-better", "actuals-miss", "input-moved", "curve-moved", "challenger-disagrees"),
        *("segment-differs", "refits-not-training", "turns-unconfirmed", "regions", "fit-differs"),
        "special-values",
    ),
    (0, 3): ("no-actuals",),
}


def migrated(explanation: Explanation, document: Document) -> Explanation:
    """Format 1 meant the average curve unless it said otherwise, and its checks keep their verdicts."""
    if document["format_version"] > 1:
        return explanation
    config, data, baseline = explanation.config, explanation.data, explanation.comparison
    features = {
        name: replace(notes, holds_for=notes.holds_for or "average")
        for name, notes in config.features.items()
    }
    config = replace(config, features=features)
    left_out = tuple(  # the first release had the reason alone
        replace(column, is_target=column.is_target or column.reason == "it is the target")
        for column in data.left_out
    )
    if baseline:
        file = explanation.record.baseline
        baseline = replace(baseline, file=file, name=baseline.version or (file.name if file else "baseline"))
    return replace(
        explanation,
        config=config,
        data=replace(data, left_out=left_out),
        comparison=baseline,
        signed=tuple(rules_of(config)),
    )


def written_before(explanation: Explanation, release: tuple[int, ...]) -> bool:
    numbers = re.findall(r"\d{1,9}", explanation.record.versions.get("pdpreport", ""))
    return tuple(map(int, numbers)) < release


def merges_bins(explanation: Explanation) -> bool:
    """Earlier releases kept a small bin, and withheld its actuals."""
    return not written_before(explanation, (0, 3))


def later_codes(explanation: Explanation) -> set[str]:
    return {
        code for release, codes in _ADDED_IN.items() if written_before(explanation, release) for code in codes
    }


def remeasured(stored: Explanation) -> dict[str, str]:
    """The fields, by the start of their paths, that the file's release measured another way."""
    if not written_before(stored, (0, 3)):
        return {}
    return {
        r"trials\.(real_rows|every_row|worst_real_row|covers|share_breaking)": "the expectations' rows, "
        "which its release tried another way",
        "constraints": "the declared constraints, which its release did not try",
    }


def as_held(stored: Explanation, old: Document, new: Document) -> Document:
    """A new run's document, cut down to the values and bins that an older file holds."""
    if not written_before(stored, (0, 3)):
        return new
    held, fresh = old["explanation"], dict(new["explanation"])
    wholes = {feature["name"]: feature.get("whole") for feature in held["features"]}
    fresh["features"] = [
        feature | {"whole": _at_values_of(wholes.get(feature["name"]), feature["whole"] or feature["curve"])}
        for feature in fresh["features"]
    ]
    return new | {"explanation": fresh}


def _at_values_of(old: Document | None, new: Document) -> Document | None:
    places = {value: at for at, value in enumerate(new["values"])}
    kept = [places[value] for value in old["values"] if value in places] if old else []
    return old and {
        "values": [new["values"][at] for at in kept],
        "pd": [[line[at] for at in kept] for line in new["pd"]],
    }
