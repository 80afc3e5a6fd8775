"""The public functions, and the report that they return."""

import os
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Never

import pandas as pd

from pdpreport.base.progress import silent
from pdpreport.base.words import plural
from pdpreport.config.config_file import ComparisonSources, ConfigSource, Detail
from pdpreport.config.settings import (
    DataRole,
    EngineChoice,
    ReadOptions,
    Scale,
    Settings,
    Spacing,
    Task,
    make_settings,
)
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
Name = str | int  # of a column, a class or an output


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
        counts = plural(len(self._review.readings), "feature"), plural(len(self._review.findings), "finding")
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
    baseline_model: Any = None,
    first_release: bool = False,
    samples: Mapping[str, Any] | None = None,
    challengers: Mapping[str, Any] | None = None,
    fit: Callable[[Any, Any, Any], Any] | None = None,
    features: Name | Iterable[Name] | None = None,
    categorical: Name | Iterable[Name] | None = None,
    fixed: Name | Iterable[Name] | None = None,
    exposure: Name | None = None,
    offset: Name | None = None,
    task: Task | None = None,
    quantile: float | None = None,
    grid: Spacing | None = None,
    grid_points: int | None = None,
    percentiles: Sequence[float] | None = None,
    values: Mapping[Any, Iterable[Any]] | None = None,
    bins: int | None = None,
    breaks: Mapping[Any, Iterable[Any]] | None = None,
    pairs: Iterable[Sequence[Name]] | None = None,
    groups: Mapping[str, Iterable[Name]] | None = None,
    outputs: Name | Iterable[Name] | None = None,
    class_names: Iterable[str] | Mapping[Any, str] | None = None,
    scale: Scale | None = None,
    rows: int | Literal["auto", "all"] | None = None,
    seed: int | None = None,
    engine: EngineChoice | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    min_rows: int | None = None,
    ice_lines: int | None = None,
    by: Name | None = None,
    data_role: DataRole | None = None,
    refits: int | None = None,
    cutoff: float | None = None,
    **unknown: Never,
) -> Report:
    """Compute everything that a report says about `model` on the rows of `X`.

    `model` is a fitted estimator, or any function from a DataFrame to predictions. `y` and `weights` are
    values or the names of columns in `X`. `config` is a pdpreport.toml file, or a dict of the same shape;
    the settings below override its [settings]. `baseline` is an earlier report or its results file, or a list
    of them, oldest first. `first_release` says that there is none yet, so that limits on change do not apply.
    `baseline_model` is the earlier model itself, which shows whom the change affects. Alone it serves as the
    baseline; beside `baseline` it must be the model on the latest one's record.

    `samples` names other tables, each alone, as (X, y) or as (X, y, weights). `challengers` names other
    models, which read their own columns from `X`. With `refits`, `fit(X, y, weights)` gives a new fitted
    model; by default the model is cloned.

    Args:
        features: Features to explain. Default: all that the model uses.
        categorical: Columns to treat as categories, besides text, bool and what the model encodes.
        fixed: Columns that the model reads but that are never swept.
        exposure: Exposure column of a count model. Rows are weighted by it and shown as rates.
        offset: Column added to the model's margin, never swept.
        task: What is predicted: probability, mean, quantile, ranking, hazard or unknown. Default: what the
            model states, or a mean.
        quantile: Level of the quantile that is predicted, such as 0.9. Sets task to quantile.
        grid: Spacing of a number's grid: even, quantile or unique (every observed value). Default: "even".
        grid_points: Points on a number's grid. Default: 50.
        percentiles: Percentiles at which the grid starts and ends. Default: (5.0, 95.0).
        values: A feature's grid, used exactly as given, in named pairs too.
        bins: Bins of the binned view and of ALE. Default: 20.
        breaks: A feature's bin edges, for the binned view and ALE.
        pairs: Pairs of features to draw. Default: the strongest found.
        groups: Features to move together, besides the dependent clusters found.
        outputs: Classes or outputs to show. Default: the second of two classes, else all.
        class_names: Display names of the classes, in the model's order or by label.
        scale: response; link, for log-odds or the log of a log-link model; or relativity, for ratios to a
            base. Default: "response".
        rows: Rows to average: a number, all, or auto (all for trees and linear models, else at most 2,000).
            Default: "auto".
        seed: Seed of the row sample. Default: 0.
        engine: predict calls the model; trees reads its trees; auto reads trees or coefficients if it can.
            Default: "auto".
        jobs: Workers on this machine. Default: one for each core.
        scheduler: Dask scheduler on which to call the model. Needs the dask extra.
        min_rows: Fewest rows behind a mean. Default: 5.
        ice_lines: Individual rows' curves to draw and store. Default: 0.
        by: Column whose levels, or quartiles, each get curves and a fit.
        data_role: What the table is: train, validation, test or production. Default: not stated.
        refits: Times to fit the model again on half of the rows, for a band around each curve. Try 15.
            Default: 0.
        cutoff: Prediction at or above which the decision changes. Default: the model's own, if it has one.
    """
    settings = _settings(locals())
    from pdpreport.inputs.assemble import assemble
    from pdpreport.inputs.comparisons.gathering import gather
    from pdpreport.inputs.table import as_table
    from pdpreport.libraries.common.dispatch import adapt

    notes, checked, configured = configure(config, settings)
    given = ComparisonSources(
        _named(samples, "samples"), _named(challengers, "challengers"), fit, baseline_model
    )
    earlier = baseline if isinstance(baseline, list | tuple) else () if baseline is None else (baseline,)
    history = History(tuple(map(_baseline, earlier)), first_release)
    call = python_call(checked, y is not None, weights is not None, config, history, given)
    with warnings.catch_warnings():  # a forest's own threads can leave the caller's filters garbled
        assembly = assemble(adapt(model), as_table(X), y, weights, checked)
        others = gather(assembly, configured.overridden(given), ReadOptions(), ())
        explanation = run(assembly.problem, checked, notes, history, others, None, call, silent)
    return Report(with_config_source(explanation, config), kept=history.paths)


def _settings(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """With any misspelt ones, so that the error can name the nearest."""
    return {**{setting.name: arguments[setting.name] for setting in fields(Settings)}, **arguments["unknown"]}


def _baseline(given: object) -> Baseline:
    if isinstance(given, Report):
        return given._as_baseline
    if not isinstance(given, str | os.PathLike):
        raise PdpReportError(f"A baseline is a Report or a results file, not a {type(given).__name__}.")
    return read_baseline(Path(given))


def _named(given: Any, noun: str) -> dict[str, Any]:
    if given is not None and not isinstance(given, Mapping):
        raise PdpReportError(f'{noun} must be a dict with a name for each, as in {noun}={{"name": ...}}.')
    return {str(name): value for name, value in (given or {}).items()}


def partial_dependence(
    model: Any,
    X: Any,
    weights: Any = None,
    *,
    features: Name | Iterable[Name] | None = None,
    categorical: Name | Iterable[Name] | None = None,
    fixed: Name | Iterable[Name] | None = None,
    exposure: Name | None = None,
    offset: Name | None = None,
    task: Task | None = None,
    quantile: float | None = None,
    grid: Spacing | None = None,
    grid_points: int | None = None,
    percentiles: Sequence[float] | None = None,
    values: Mapping[Any, Iterable[Any]] | None = None,
    bins: int | None = None,
    breaks: Mapping[Any, Iterable[Any]] | None = None,
    pairs: Iterable[Sequence[Name]] | None = None,
    groups: Mapping[str, Iterable[Name]] | None = None,
    outputs: Name | Iterable[Name] | None = None,
    class_names: Iterable[str] | Mapping[Any, str] | None = None,
    scale: Scale | None = None,
    rows: int | Literal["auto", "all"] | None = None,
    seed: int | None = None,
    engine: EngineChoice | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    min_rows: int | None = None,
    ice_lines: int | None = None,
    by: Name | None = None,
    data_role: DataRole | None = None,
    refits: int | None = None,
    cutoff: float | None = None,
    **unknown: Never,
) -> pd.DataFrame:
    """Compute the "pd" table and nothing else: feature, output, value and pd.

    The arguments are those of `explain`. Settings that shape no curve have no effect, and `by` and `refits`
    are refused.
    """
    settings = _settings(locals())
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
