"""`pdpreport verify`: compute stored results again, and say what differs: model, data or numbers."""

import dataclasses
import shlex
from collections.abc import Iterator
from pathlib import Path

from pdpreport.base.progress import Progress
from pdpreport.base.words import listed, sentences
from pdpreport.cli.arguments import Sources
from pdpreport.cli.terminal import say, working
from pdpreport.compute.recomputing import recompute, settings_of
from pdpreport.compute.record import make_record
from pdpreport.config.config_file import ComparisonSources
from pdpreport.config.settings import Settings
from pdpreport.errors import PdpReportError, suggestion
from pdpreport.inputs.problem import ComparisonInputs, Problem
from pdpreport.render.formats import pdf
from pdpreport.render.formats.pdf_pages import Stamp, differing_pages, read_stamp
from pdpreport.render.publication import Publication
from pdpreport.render.templating import check_folder
from pdpreport.results.agreement import BASELINE_MODEL, TOLERANCE, compare
from pdpreport.results.explanation import Explanation, Record
from pdpreport.results.identity import Likeness, data_likeness, likeness, model_likeness
from pdpreport.results.migrate import (
    could_have_read,
    is_of_this_release,
    tried_another_way,
    weight_column,
    written_by,
)
from pdpreport.results.pieces import SourceFile
from pdpreport.results.storage import read_with_document, results_file
from pdpreport.topics.numbers import significant
from pdpreport.topics.review import Review
from pdpreport.version import __version__

Verdict = tuple[bool | None, str]  # same, differs or unknown; and why
_REFITS = ("refits", "")


def verify(results_path: Path, sources: Sources, templates: Path | None, quiet: bool) -> int:
    with working(quiet) as progress:
        results, document = read_with_document(results_path)
        stored = results.explanation
        fresh, unchecked = computed_again(stored, sources, progress)
        judged = Review(stored)
        pages = _pages(results_path, judged, templates)

    agreement = compare(document, results, results_file(fresh, judged.checks, judged.findings), unchecked)
    old, new = stored.record, fresh.record
    files = new.files
    assert files
    verdicts = {
        "Model": _source(model_likeness(old, new), old.files.model if old.files else None, files.model),
        "Data": _source(data_likeness(old, new), old.files.data if old.files else None, files.data),
        **dict(_companions(stored, fresh)),
        "Numbers": _numbers(agreement.differing, stored, fresh),
    }
    if pages and pages[0] is None:
        say(
            f"The pages were not checked, because {pages[1]}. For pages to trust, run: "
            f"pdpreport render {shlex.quote(results_path.name)} -o checked.pdf"
        )
    elif pages:
        verdicts["Pages"] = pages
    verified = not any(same is False for same, _ in verdicts.values())
    unknown = [f"the {part[0].lower()}{part[1:]}" for part, (same, _) in verdicts.items() if same is None]
    unknown += [f"the {kind} {name}".strip() for kind, name in unchecked]
    unknown += [] if is_of_this_release(stored) else ["the findings"]
    unknown += [f"the check of {name} on real rows" for name in tried_another_way(stored)]
    unknown += ["the pages"] if pages and pages[0] is None else []
    if not (quiet and verified):
        for part, (same, why) in verdicts.items():
            say(f"{part}: {({True: 'same', False: 'DIFFERENT', None: 'unknown'})[same]}. {why}")
        for name, version in old.versions.items():
            if new.versions.get(name, version) != version:
                say(f"Note: {name} was {version} and is now {new.versions[name]}.")
        say(f"Not checked: {'; '.join(agreement.unchecked)}.")
        say(
            f"Verified{f', but for {listed(unknown, 8)}' if unknown else ''}."
            if verified
            else "Not verified."
        )
    return 0 if verified else 1


def computed_again(
    stored: Explanation, sources: Sources, progress: Progress
) -> tuple[Explanation, list[tuple[str, str]]]:
    """With the kind and the name of each part that had to be left out."""

    def read(settings: Settings) -> tuple[Problem, Settings, Record, ComparisonInputs]:
        main, files = _as_recorded(sources, stored).read(settings)
        others = sources.others(main, files, ComparisonSources())
        return main.problem, settings, make_record(main.problem, files, ""), others

    settings, left_out = settings_of(stored), _not_given(stored, sources.companions)
    without_refits = dataclasses.replace(settings, refits=0)
    try:
        inputs = read(without_refits if _REFITS in left_out else settings)
    except PdpReportError:
        if is_of_this_release(stored) or not (stored.uncertainty and stored.uncertainty.is_cloned):
            raise
        # Its release may have cloned a model that this one will not.
        inputs, left_out = read(without_refits), [*left_out, _REFITS]
    return recompute(stored, *inputs, progress), left_out


def _pages(path: Path, judged: Review, templates: Path | None) -> Verdict | None:
    """None for a JSON file. Where they cannot be checked, the reason is a clause."""
    content = path.read_bytes()
    if not content.startswith(b"%PDF"):
        return None
    stamp = read_stamp(path) or Stamp(written_by(judged.explanation))
    # A release cannot have drawn results that are newer than itself, whatever the PDF says.
    if stamp.release != __version__ and could_have_read(stamp.release, judged.explanation):
        return None, f"pdpreport {stamp.release} drew them, and this is {__version__}"
    if stamp.has_templates and not templates:
        return None, "they were drawn with templates that were not given (--templates)"
    if templates:
        check_folder(templates)
    try:
        layout = pdf.layout_versions()
    except PdpReportError:
        return None, "this machine cannot write a PDF"
    differing = differing_pages(
        content, Publication(judged, True, templates, detail=stamp.detail).content(".pdf")
    )
    if not differing:
        return True, "Their text and charts are those that the results give."
    if stamp.layout not in ("", layout):
        return None, f"they were laid out by {stamp.layout}, and this machine has {layout}"
    return False, f"The results give another page {listed(map(str, differing), 6)}."


def _not_given(stored: Explanation, given: ComparisonSources) -> list[tuple[str, str]]:
    """By kind and name, the parts of the results that cannot be computed again."""
    on_record = [(str(old.kind), old.name) for old in stored.compared if old.kind != "segment"]
    named = [
        *(("sample", name) for name in given.samples),
        *(("challenger", name) for name in given.challengers),
    ]
    for kind, name in named:
        if (kind, name) not in on_record:
            known = [own for own_kind, own in on_record if own_kind == kind]
            raise PdpReportError(
                f"The results have no {kind} {name!r}. {suggestion(name, known) if known else ''}"
            )
    lacks_fit = stored.uncertainty and not stored.uncertainty.is_cloned and not given.fit
    if given.baseline_model and not stored.baseline_model:
        raise PdpReportError("The results have no baseline model. Leave out --baseline-model.")
    lacking = {_REFITS: lacks_fit, BASELINE_MODEL: stored.baseline_model and not given.baseline_model}
    return [part for part in on_record if part not in named] + [part for part in lacking if lacking[part]]


def _companions(stored: Explanation, fresh: Explanation) -> Iterator[tuple[str, Verdict]]:
    if (was := stored.baseline_model) and (now := fresh.baseline_model) and now.file:
        found = likeness([was.file, now.file], [was.fingerprint, now.fingerprint], (was.modules, now.modules))
        yield "Baseline model", _source(found, was.file, now.file)
    on_record = {(old.kind, old.name): old for old in stored.compared}
    for new in fresh.compared:
        if new.file and (old := on_record.get((new.kind, new.name))):
            found = likeness(
                [old.file, new.file], [old.fingerprint, new.fingerprint], (old.modules, new.modules)
            )
            yield f"{new.kind.capitalize()} {new.name}", _source(found, old.file, new.file)


def _as_recorded(sources: Sources, stored: Explanation) -> Sources:
    if files := stored.record.files:
        reading = {name: value for name, value in vars(files.reading).items() if value is not None}
        target, weight = files.target, files.weight
    else:  # made in Python, where the target and the weights need not have had names
        reading, target, weight = {}, stored.prediction.target, weight_column(stored)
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


def _source(likeness: Likeness, old: SourceFile | None, new: SourceFile) -> Verdict:
    if changed := likeness.changed_modules:
        return False, f"It imports {listed(changed)}, whose SHA-256 is not the one on record."
    if likeness.file and likeness.is_same is not False:
        return True, "The file's SHA-256 is the one on record."
    if old and likeness.file is not None:
        if old.sha256 == new.sha256:
            return False, "The file is the one on record, but the name, what it loads or the Python is not."
        return False, sentences(
            f"The file's SHA-256 starts {new.sha256:.12}, and the one on record {old.sha256:.12}.",
            likeness.content and "What was read from it is the same, so it may only have been saved again.",
        )
    if likeness.content is None:
        return None, "There is no fingerprint to compare."
    return likeness.content, f"Its fingerprint is {'' if likeness.content else 'not '}the one on record."


def _numbers(differing: list[str], stored: Explanation, fresh: Explanation) -> Verdict:
    tolerance = TOLERANCE * min(stored.prediction.yardstick)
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
    largest = f"The largest difference in partial dependence is {significant(gap, 2)}, for {name}."
    return False, sentences(f"They differ in {listed(differing, 6)}.", gap > tolerance and largest)
