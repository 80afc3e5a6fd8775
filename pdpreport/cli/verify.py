"""`pdpreport verify`: compute stored results again, and say what differs: model, data or numbers."""

import dataclasses
import shlex
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pdpreport.base.words import listed, sentences
from pdpreport.cli.arguments import Sources
from pdpreport.cli.terminal import say, working
from pdpreport.compute.baseline import check_comparable, counterpart_on_record
from pdpreport.compute.explain import explain_problem
from pdpreport.compute.record import make_record
from pdpreport.config.config_file import DECLARED, Companions, Config, FeatureNotes
from pdpreport.errors import PdpReportError, suggestion
from pdpreport.inputs.problem import Problem
from pdpreport.render.formats import pdf
from pdpreport.render.formats.pdf_pages import Stamp, differing_pages, read_stamp
from pdpreport.render.publication import Publication
from pdpreport.render.templating import check_folder
from pdpreport.results.agreement import TOLERANCE, compare
from pdpreport.results.explanation import Explanation
from pdpreport.results.identity import Likeness, data_likeness, likeness, model_likeness
from pdpreport.results.migrate import written_before
from pdpreport.results.pieces import SourceFile
from pdpreport.results.storage import FORMAT_VERSION, read_with_document, results_file
from pdpreport.topics.numbers import significant
from pdpreport.topics.review import Review
from pdpreport.version import __version__

Verdict = tuple[bool | None, str]  # same, differs or unknown; and why
_REFITS = ("refits", "")


def verify(results_path: Path, sources: Sources, templates: Path | None, quiet: bool) -> int:
    with working(quiet) as progress:
        results, document = read_with_document(results_path)
        stored = results.explanation
        # With the rows pinned, it does not matter which engine "auto" picks today. A results file never
        # gets to name a cluster.
        settings = dataclasses.replace(stored.settings, rows=stored.method.pd_rows, jobs=None, scheduler=None)
        unchecked = _not_given(stored, sources.companions)
        if _REFITS in unchecked:
            settings = dataclasses.replace(settings, refits=0)
        main, files = _as_recorded(sources, stored).read(settings)
        pinned = {(str(each.kind), each.name): each.pd_rows for each in stored.compared}
        problem, others = (
            main.problem,
            dataclasses.replace(
                sources.others(main, files, Companions()),
                pinned_rows=pinned,
                as_first_release=written_before(stored, (0, 2)),
            ),
        )
        counterparts = []
        with suppress(PdpReportError):  # with other outputs the numbers will differ, and say so
            check_comparable(problem, settings, stored)
            counterparts = [counterpart_on_record(stored, each) for each in stored.comparisons]
        old, new = stored.record, make_record(problem, files, "")
        fresh = explain_problem(
            problem, settings, _still_valid(stored, problem), new, counterparts, others, progress
        )
        judged = Review(stored)
        pages = _pages(results_path, document["format_version"], judged, templates)

    agreement = compare(document, stored, results_file(fresh, judged.checks, judged.findings), unchecked)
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


def _pages(path: Path, format_version: int, judged: Review, templates: Path | None) -> Verdict | None:
    """None for a JSON file. Where they cannot be checked, the reason is a clause."""
    content = path.read_bytes()
    if not content.startswith(b"%PDF"):
        return None
    stamp = read_stamp(path) or Stamp(judged.explanation.record.versions.get("pdpreport", ""))
    # An earlier release cannot have drawn results in today's format, whatever the PDF says.
    if stamp.release != __version__ and (stamp.layout or format_version < FORMAT_VERSION):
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


def _not_given(stored: Explanation, given: Companions) -> list[tuple[str, str]]:
    """By kind and name, the parts of the results that cannot be computed again."""
    on_record = [(str(each.kind), each.name) for each in stored.compared if each.kind != "segment"]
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
    return [each for each in on_record if each not in named] + [_REFITS] * bool(lacks_fit)


def _companions(stored: Explanation, fresh: Explanation) -> Iterator[tuple[str, Verdict]]:
    on_record = {(each.kind, each.name): each for each in stored.compared}
    for new in fresh.compared:
        if new.file and (old := on_record.get((new.kind, new.name))):
            found = likeness(
                [old.file, new.file], [old.fingerprint, new.fingerprint], (old.modules, new.modules)
            )
            yield f"{new.kind.capitalize()} {new.name}", _source(found, old.file, new.file)


def _as_recorded(sources: Sources, stored: Explanation) -> Sources:
    files, weight = stored.record.files, stored.data.weight
    if files:
        reading = {name: value for name, value in vars(files.reading).items() if value is not None}
        target, weight = files.target, files.weight
    else:  # made in Python, where the target and the weights need not have had names
        reading, target = {}, stored.prediction.target
        exposure = stored.settings.exposure
        # The first release named the weights only as a product with the exposure.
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
    declared = {
        name: {key: getattr(notes, key) for key in DECLARED} for name, notes in stored.config.features.items()
    }
    columns = {*problem.kinds, *(each.column for each in problem.left_out)}
    features = {name: FeatureNotes(**keys) for name, keys in declared.items() if name in columns}
    for trial in (each for each in stored.trials if each.feature in problem.kinds):
        features[trial.feature] = dataclasses.replace(
            features.get(trial.feature, FeatureNotes()),
            expect=trial.expect,
            tolerance=trial.tolerance,
            output=trial.asked,
            holds_for="every row" if "every row" in trial.covers else None,
        )
    return Config(features=features)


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
    largest = f" The largest difference in partial dependence is {significant(gap, 2)}, for {name}."
    return False, f"They differ in {listed(differing, 6)}.{largest * (gap > tolerance)}"
