"""`pdpreport verify`: compute stored results again, and say what differs: model, data or numbers."""

import dataclasses
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from pdpreport.base.words import listed
from pdpreport.cli.arguments import Sources
from pdpreport.cli.terminal import say, working
from pdpreport.compute.comparing import check_comparable
from pdpreport.config.config_file import Config
from pdpreport.errors import PdpReportError
from pdpreport.inputs.problem import Problem
from pdpreport.results.explanation import Curve, Explanation, SourceFile
from pdpreport.results.storage import ResultsFile, read_results
from pdpreport.review.summary import review
from pdpreport.review.wording.numbers import significant
from pdpreport.runs.steps import explain_problem

# Of the predictions' standard deviation: more than another machine's rounding, less than any digit printed.
_TOLERANCE = 1e-5
_IN_PREDICTION_UNITS = {
    *("pd", "ale", "importance", "mean_pd", "low", "high", "lines", "unevenness", "sampling_error"),
    *("mean_up", "mean_down", "predicted", "predicted_sd", "actual", "h", "violation", "after", "mean", "sd"),
}
_OTHER_TOLERANCE = 1e-4  # for shares, associations and the like
Verdict = tuple[bool | None, str]  # same, differs or unknown; and why


def verify(results_path: Path, sources: Sources, quiet: bool) -> int:
    with working(quiet) as progress:
        results = read_results(results_path)
        stored = results.explanation
        # With the rows pinned, it does not matter which engine "auto" picks today. A results file never
        # gets to name a cluster.
        settings = dataclasses.replace(stored.settings, rows=stored.method.pd_rows, jobs=None, scheduler=None)
        problem, files = _as_recorded(sources, stored).read(settings)
        config = _still_valid(stored, problem)
        fresh = explain_problem(
            problem, settings, config, _old_baseline(stored, problem), files, "", progress
        )

    old, new = stored.record, fresh.record
    verdicts = {
        "Model": _source(
            old.files.model if old.files else None, files.model, old.model_fingerprint, new.model_fingerprint
        ),
        "Data": _source(
            old.files.data if old.files else None, files.data, old.data_fingerprint, new.data_fingerprint
        ),
        "Numbers": _numbers(results, fresh),
    }
    verified = not any(same is False for same, _ in verdicts.values())
    if not (quiet and verified):
        for part, (same, why) in verdicts.items():
            say(f"{part}: {({True: 'same', False: 'DIFFERENT', None: 'unknown'})[same]}. {why}")
        for name, version in old.versions.items():
            if new.versions.get(name, version) != version:
                say(f"Note: {name} was {version} and is now {new.versions[name]}.")
        say("Verified." if verified else "Not verified.")
    return 0 if verified else 1


def _as_recorded(sources: Sources, stored: Explanation) -> Sources:
    files, weight = stored.record.files, stored.data.weight
    if files:
        reading = {name: value for name, value in vars(files.reading).items() if value is not None}
        target, weight = files.target, files.weight
    else:  # made in Python, where the target and the weights need not have had names
        reading, target = {}, stored.prediction.target
        exposure = stored.settings.exposure
        weight = None if weight in (None, exposure) else str(weight).removesuffix(f" × {exposure}")
        if stored.data.rows_with_actual and not (target or sources.target):
            raise PdpReportError(
                "The results were computed with a target that had no name. Name its column with --target."
            )
    return dataclasses.replace(
        sources,
        target=sources.target or target,
        weight=sources.weight or weight,
        reading={**reading, **sources.reading},
    )


def _still_valid(stored: Explanation, problem: Problem) -> Config:
    """The expectations as they were tried, which a redrawn report's config may no longer hold."""
    features = {
        trial.feature: dataclasses.replace(
            stored.config.notes(trial.feature),
            expect=trial.expect,
            tolerance=trial.tolerance,
            output=trial.asked,
        )
        for trial in stored.trials
        if trial.feature in problem.kinds
    }
    return Config(features=features)


def _old_baseline(stored: Explanation, problem: Problem) -> Explanation | None:
    """As much of the baseline as the results keep: its curves, and which features took its grid."""
    if stored.comparison is None:
        return None
    try:
        check_comparable(problem, stored)
    except PdpReportError:
        return None  # the numbers will differ, and say so
    changes = {change.feature: change for change in stored.comparison.changes}
    features = [
        dataclasses.replace(
            feature,
            curve=Curve(changes[feature.name].values, changes[feature.name].before),
            grid="baseline" if feature.grid == "baseline" else "given",
        )
        for feature in stored.features
        if feature.name in changes
    ]
    return dataclasses.replace(stored, features=tuple(features))


def _source(old: SourceFile | None, new: SourceFile, old_print: str | None, new_print: str | None) -> Verdict:
    if old and old.sha256 and new.sha256:
        if old.sha256 == new.sha256 and old.is_code and (_named(old), old_print) != (_named(new), new_print):
            return False, "The file is the one on record, but the name, what it loads or the Python is not."
        if old.sha256 == new.sha256:
            return True, "The file's SHA-256 is the one on record."
        alike = (
            " What was read from it is the same, so it may only have been saved again."
            if old_print and old_print == new_print
            else ""
        )
        return (
            False,
            f"The file's SHA-256 starts {new.sha256[:12]}, and the one on record {old.sha256[:12]}.{alike}",
        )
    if old_print is None or new_print is None:
        return None, "There is no fingerprint to compare."
    return (
        old_print == new_print,
        f"Its fingerprint is {'' if old_print == new_print else 'not '}the one on record.",
    )


def _named(code: SourceFile) -> str:
    return code.name.rpartition(":")[2]


def _numbers(results: ResultsFile, fresh: Explanation) -> Verdict:
    stored = results.explanation
    tolerance = _TOLERANCE * min(stored.prediction.yardstick)
    before, after = _comparable(stored), _comparable(fresh)
    differing = [
        part for part in before | after if any(_differences(before.get(part), after.get(part), tolerance))
    ]
    judged = review(stored)
    if stored.record.versions.get("pdpreport") == fresh.record.versions["pdpreport"]:
        claimed = results.passed, results.checks, results.findings
        differing += ["the stored checks or findings"] * (
            claimed != (judged.passed, judged.checks, judged.findings)
        )
    if not differing:
        return True, f"All agree; the predictions to within {significant(tolerance, 1)}."
    curves = {feature.name: feature.curve for feature in fresh.features}
    gaps = [
        (abs(a - b), feature.name)
        for feature in stored.features
        if feature.name in curves and curves[feature.name].values == feature.curve.values
        for old, new in zip(feature.curve.pd, curves[feature.name].pd, strict=False)
        for a, b in zip(old, new, strict=True)
    ]
    gap, name = max(gaps, default=(0.0, ""))
    largest = (
        f" The largest difference in partial dependence is {significant(gap, 2)}, for {name}."
        if gap > tolerance
        else ""
    )
    return False, f"They differ in {listed(differing, 6)}.{largest}"


def _comparable(explanation: Explanation) -> dict[str, Any]:
    """The results part by part, without the names that depend on how the inputs were passed."""
    changes = explanation.comparison.changes if explanation.comparison else ()
    prediction, data = explanation.prediction, explanation.data
    parts = {
        **{repr(feature.name): feature for feature in explanation.features},
        "the predictions": [{"mean": output.mean, "sd": output.sd} for output in prediction.outputs],
        "what is predicted": (prediction.quantity, prediction.scale, prediction.link, prediction.classes),
        "the rows": (data.rows, data.total_weight, data.rows_with_actual, data.effective_rows),
        "the samples": [count for name, count in vars(explanation.method).items() if name.endswith("_rows")],
        "the columns left out": ([each.column for each in data.left_out if each.read], data.unexamined),
        "the fit": [(metric.name, metric.value) for metric in data.fit],
        "the associations": explanation.associations,
        "the groups": explanation.groups,
        "the interactions": explanation.interactions,
        "the expectations": [
            {"feature": trial.feature, "violation": trial.violation, "share": trial.share_breaking}
            for trial in explanation.trials
        ],
        "the changes": [{"feature": change.feature, "after": change.after} for change in changes],
    }
    return {name: msgspec.to_builtins(part) for name, part in parts.items()}


def _differences(old: Any, new: Any, tolerance: float, key: str = "") -> Iterator[bool]:
    if isinstance(old, dict) and isinstance(new, dict):
        for name in old | new:
            yield from _differences(old.get(name), new.get(name), tolerance, name)
    elif isinstance(old, list | tuple) and isinstance(new, list | tuple) and len(old) == len(new):
        for pair in zip(old, new, strict=True):
            yield from _differences(*pair, tolerance, key)
    elif isinstance(old, float) and isinstance(new, float) and key in _IN_PREDICTION_UNITS:
        yield abs(old - new) > max(tolerance, 1e-9 * abs(old))
    elif isinstance(old, float) and isinstance(new, float):
        yield abs(old - new) > _OTHER_TOLERANCE * max(1, abs(old))
    else:
        yield old != new
