"""The public functions, and the report that they return."""

import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from pdpreport.base.progress import silent
from pdpreport.base.words import plural
from pdpreport.config.config_file import ComparisonSources, ConfigSource, Detail
from pdpreport.config.reading import Reading
from pdpreport.config.settings import make_settings
from pdpreport.errors import PdpReportError, PdpReportWarning
from pdpreport.render.publication import Publication
from pdpreport.render.templating import notebook_frame
from pdpreport.results.explanation import Explanation
from pdpreport.runs.baselines import Baseline, History, keep_baselines, read_baseline
from pdpreport.runs.destination import Destination
from pdpreport.runs.invocation import python_call
from pdpreport.runs.redrawing import reconfigure
from pdpreport.runs.steps import configure, run, with_config_source
from pdpreport.topics import tidy
from pdpreport.topics.checks.words import checks_sentence
from pdpreport.topics.review import Review

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Location = str | os.PathLike[str]


class Report:
    """The results of one run. Get one from `explain` or `load`."""

    def __init__(
        self, explanation: Explanation, source: Baseline | None = None, kept: Sequence[Path] = ()
    ) -> None:
        self._review = Review(explanation)
        self._as_baseline = replace(source or Baseline(explanation), explanation=explanation)
        self._kept = kept  # its baselines' files

    @property
    def passed(self) -> bool:
        """False if a check of the config failed or could not be tested."""
        return self._review.passed

    def table(self, name: str) -> pd.DataFrame:
        """One table of results, such as "pd", "features" or "findings"."""
        return tidy.table(self._review, name)

    def plot(
        self, feature: str | Sequence[str], ax: "Axes | None" = None, *, output: str | None = None
    ) -> "Axes":
        """Draw a feature's curve, or a pair of features, on the given matplotlib Axes or on new ones.

        `output` chooses one class or output of several.
        """
        from pdpreport.topics.plotting import plot

        return plot(self._review, feature, ax, output)

    def save(
        self,
        *paths: Location,
        archive: bool = False,
        templates: Location | None = None,
        detail: Detail | None = None,
        word_template: Location | None = None,
    ) -> None:
        """Write files by suffix: .pdf, .html, .docx, .json, .csv, .xlsx, .zip (the charts), .md, .eml or
        .xml (the checks, as JUnit).

        `archive` makes the PDF a PDF/A-3 with the results inside. `templates` is a folder that holds
        custom.html or custom.css. `detail` is "brief", "standard" or "full", in place of the config's.
        `word_template` is a Word file whose styles, header and footer a .docx takes.
        If one file cannot be made, none is written.
        """
        if not paths:
            raise PdpReportError('Name a file to write, as in save("report.pdf").')
        destination = Destination(
            tuple(map(Path, paths)),
            archive,
            Path(templates) if templates else None,
            detail,
            Path(word_template) if word_template else None,
        )
        destination.check()
        keep_baselines(destination.paths, self._review.explanation, self._kept)
        destination.write(self._review, silent)

    def __repr__(self) -> str:
        counts = plural(len(self._review.features), "feature"), plural(len(self._review.findings), "finding")
        return f"<pdpreport.Report: {', '.join(counts)}. {checks_sentence(self._review.checks)}>"

    def _repr_html_(self) -> str:
        return notebook_frame(Publication(self._review))


def explain(
    model: Any,
    X: Any,
    y: Any = None,
    weights: Any = None,
    *,
    config: ConfigSource | None = None,
    baseline: Report | Location | Sequence[Report | Location] | None = None,
    first_release: bool = False,
    samples: Mapping[str, Any] | None = None,
    challengers: Mapping[str, Any] | None = None,
    fit: Callable[[Any, Any, Any], Any] | None = None,
    **settings: Any,
) -> Report:
    """Compute everything that a report says about `model` on the rows of `X`.

    `model` is a fitted estimator, or any function from a DataFrame to predictions. `y` and `weights` are
    values or the names of columns in `X`. `config` is a pdpreport.toml file, or a dict of the same shape;
    `settings` override its [settings]. `baseline` is an earlier report or its results file, or a list of
    them, oldest first. `first_release` says that there is none yet, so that limits on change do not apply.

    `samples` names other tables, each alone, as (X, y) or as (X, y, weights). `challengers` names other
    models, which read their own columns from `X`. With `refits`, `fit(X, y, weights)` gives a new fitted
    model; by default the model is cloned.
    """
    from pdpreport.inputs.assemble import assemble
    from pdpreport.inputs.comparisons.gathering import gather
    from pdpreport.inputs.table import as_table
    from pdpreport.libraries.common.dispatch import adapt

    notes, checked, configured = configure(config, settings)
    given = ComparisonSources(_named(samples, "samples"), _named(challengers, "challengers"), fit)
    earlier = baseline if isinstance(baseline, list | tuple) else () if baseline is None else (baseline,)
    history = History(tuple(map(_baseline, earlier)), first_release)
    call = python_call(checked, y is not None, weights is not None, config, history, given)
    with warnings.catch_warnings():  # a forest's own threads can leave the caller's filters garbled
        assembly = assemble(adapt(model), as_table(X), y, weights, checked)
        others = gather(assembly, configured.overridden(given), Reading(), ())
        explanation = run(assembly.problem, checked, notes, history, others, None, call, silent)
    return Report(with_config_source(explanation, config), kept=history.paths)


def _baseline(given: object) -> Baseline:
    if isinstance(given, Report):
        return given._as_baseline
    if not isinstance(given, str | os.PathLike):
        raise PdpReportError(f"A baseline is a Report or a results file, not a {type(given).__name__}.")
    return read_baseline(Path(given))


def _named(given: Any, noun: str) -> dict[str, Any]:
    if given is not None and not isinstance(given, Mapping):
        raise PdpReportError(f'{noun} must be a dict with a name for each, as in {noun}={{"name": ...}}.')
    return {str(name): each for name, each in (given or {}).items()}


def partial_dependence(model: Any, X: Any, weights: Any = None, **settings: Any) -> pd.DataFrame:
    """Compute the "pd" table and nothing else: feature, output, value and pd."""
    from pdpreport.compute.evaluation import evaluate
    from pdpreport.compute.plan import plan_curves
    from pdpreport.inputs.assemble import make_problem
    from pdpreport.topics.curves.tables import pd_table

    checked = make_settings(settings)
    if checked.by or checked.refits:
        raise PdpReportError(
            "partial_dependence gives the plain curves alone. For by and refits, use explain."
        )
    with warnings.catch_warnings():  # as in `explain`
        problem = make_problem(model, X, None, weights, checked)
        for notice in problem.notices:
            if notice.code == "unsteady-model":  # a bare table has no place for findings
                warnings.warn(notice.message, PdpReportWarning, stacklevel=2)
        with evaluate(plan_curves(problem, checked), problem) as evaluation:
            return pd_table(evaluation.curves(), problem.kinds, problem.predictor.shown_labels)


def load(path: Location, *, config: ConfigSource | None = None) -> Report:
    """Open a results file or an archive PDF. A `config` replaces the details, comments and checks in it."""
    source = read_baseline(Path(path))
    return Report(source.explanation if config is None else reconfigure(source.explanation, config), source)
