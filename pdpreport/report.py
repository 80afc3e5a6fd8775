"""The public functions, and the report that they return."""

import html
import os
import warnings
from pathlib import Path
from typing import Any

import pandas as pd

from pdpreport.base.progress import silent
from pdpreport.base.words import plural
from pdpreport.config.config_file import ConfigSource, read_config
from pdpreport.config.settings import make_settings
from pdpreport.errors import PdpReportError, PdpReportWarning
from pdpreport.render import tidy
from pdpreport.render.publication import Publication
from pdpreport.results.explanation import Explanation
from pdpreport.results.storage import read_results
from pdpreport.review.summary import review
from pdpreport.review.wording.claims import checks_sentence
from pdpreport.runs.destination import Destination
from pdpreport.runs.invocation import python_call
from pdpreport.runs.steps import configure, reconfigure, run

Location = str | os.PathLike[str]


class Report:
    """The results of one run. Get one from `explain` or `load`."""

    def __init__(self, explanation: Explanation, jobs: int | None = None) -> None:
        self._review = review(explanation)
        self._jobs = jobs

    @property
    def passed(self) -> bool:
        """False if a check of the config failed or could not be tested."""
        return self._review.passed

    def table(self, name: str) -> pd.DataFrame:
        """One table of results, such as "pd", "features" or "findings"."""
        return tidy.table(self._review, name)

    def save(self, *paths: Location, archive: bool = False, templates: Location | None = None) -> None:
        """Write files by suffix: .pdf, .html, .json, .csv (the pd table), .xlsx, .md or .eml.

        `archive` makes the PDF a PDF/A-3 with the results inside. `templates` is a folder that holds
        custom.html or custom.css. If one file cannot be made, none is written.
        """
        if not paths:
            raise PdpReportError('Name a file to write, as in save("report.pdf").')
        destination = Destination(tuple(map(Path, paths)), archive, Path(templates) if templates else None)
        destination.check()
        destination.write(self._review, self._jobs, silent)

    def __repr__(self) -> str:
        counts = plural(len(self._review.features), "feature"), plural(len(self._review.findings), "finding")
        return f"<pdpreport.Report: {', '.join(counts)}. {checks_sentence(self._review.checks)}>"

    def _repr_html_(self) -> str:
        # A frame keeps the report's styles from the notebook's, and the base keeps links in the frame.
        page = Publication(self._review, jobs=self._jobs).content(".html").decode()
        page = html.escape(page.replace("<head>", '<head><base href="about:srcdoc">', 1))
        return (
            '<iframe sandbox title="Partial dependence report" width="100%" height="720" '
            f'style="border:0" srcdoc="{page}"></iframe>'
        )


def explain(
    model: Any,
    X: Any,
    y: Any = None,
    weights: Any = None,
    *,
    config: ConfigSource | None = None,
    baseline: Report | Location | None = None,
    **settings: Any,
) -> Report:
    """Compute everything that a report says about `model` on the rows of `X`.

    `model` is a fitted estimator, or any function from a DataFrame to predictions. `y` and `weights` are
    values or the names of columns in `X`. `config` is a pdpreport.toml file, or a dict of the same shape;
    `settings` override its [settings]. `baseline` is an earlier report, or its results file.
    """
    from pdpreport.inputs.assemble import make_problem

    notes, checked = configure(config, settings)
    if baseline is not None and not isinstance(baseline, Report):
        baseline = load(baseline)
    earlier = baseline._review.explanation if baseline else None
    problem = make_problem(model, X, y, weights, checked)
    call = python_call(checked, y is not None, weights is not None, config, baseline is not None)
    return Report(run(problem, checked, notes, earlier, None, call, silent), checked.jobs)


def partial_dependence(model: Any, X: Any, weights: Any = None, **settings: Any) -> pd.DataFrame:
    """Compute the "pd" table and nothing else: feature, output, value and pd."""
    from pdpreport.compute.evaluation import evaluate
    from pdpreport.compute.plan import plan_curves
    from pdpreport.inputs.assemble import make_problem

    checked = make_settings(settings)
    problem = make_problem(model, X, None, weights, checked)
    for notice in problem.notices:
        if notice.code == "unsteady-model":  # a bare table has no place for findings
            warnings.warn(notice.message, PdpReportWarning, stacklevel=2)
    with evaluate(plan_curves(problem, checked), problem) as evaluation:
        return tidy.pd_table(evaluation.curves(), problem.kinds, problem.predictor.shown_labels)


def load(path: Location, *, config: ConfigSource | None = None) -> Report:
    """Open a results file or an archive PDF. A `config` replaces the details, comments and checks in it."""
    explanation = read_results(Path(path)).explanation
    return Report(explanation if config is None else reconfigure(explanation, *read_config(config)))
