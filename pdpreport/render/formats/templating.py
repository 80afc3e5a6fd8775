"""Fill in the templates: the package's own, or a user's in front of them, always in Jinja's sandbox."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jinja2
from jinja2.sandbox import ImmutableSandboxedEnvironment

from pdpreport.base.words import capitalised, listed, one_line, plural, printable
from pdpreport.errors import PdpReportError, first_line, suggestion
from pdpreport.render import page
from pdpreport.results.explanation import HIGH_FROM, MODERATE_FROM
from pdpreport.review.judgements import movement as changes
from pdpreport.review.judgements import together
from pdpreport.review.judgements.checks import checks_sentence
from pdpreport.review.judgements.rules import first_page
from pdpreport.review.summary import Review
from pdpreport.review.wording import numbers

_PACKAGE = Path(__file__).parents[2]
# A wheel carries the templates inside the package; in a checkout they lie beside it.
_BUILT_IN = _PACKAGE / "templates" if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent / "templates"
_CUSTOM = ("custom.html", "custom.css")


def check_folder(folder: Path) -> None:
    """A misnamed file would otherwise be ignored without a word."""
    if not folder.is_dir():
        raise PdpReportError(f"The templates folder {str(folder)!r} does not exist.")
    if not any((folder / name).is_file() for name in _CUSTOM):
        raise PdpReportError(
            f"The templates folder {str(folder)!r} holds neither custom.html nor custom.css."
        )


def fill(name: str, review: Review, folder: Path | None = None, **more: Any) -> str:
    environment = _environment(folder)
    context = {**_context(review), **more}
    context["predicted"] = environment.get_template("predicted.txt").render(context).strip().replace("\n", "")
    if folder is None:
        return environment.get_template(name).render(context)
    try:
        return _customised(environment, name, folder).render(context)
    except jinja2.TemplateSyntaxError as error:
        raise PdpReportError(f"The template {error.name}, line {error.lineno}: {error.message}") from None
    except PdpReportError:
        raise
    except Exception as error:  # a template's expressions can raise anything
        raise PdpReportError(f"A template in {str(folder)!r} failed. {first_line(error)}") from error


def _customised(environment: jinja2.Environment, name: str, folder: Path) -> jinja2.Template:
    """custom.html holds blocks only; here it is made to extend the page."""
    base = environment.get_template(name)
    if not (folder / "custom.html").is_file():
        return base
    source = (folder / "custom.html").read_text(encoding="utf-8-sig")
    blocks = environment.get_template("custom.html").blocks
    if not blocks:
        raise PdpReportError(
            "custom.html has no block. Put its content in {% block appendix %}...{% endblock %}."
        )
    for block in blocks:
        if block not in base.blocks:
            raise PdpReportError(
                f"custom.html has a block {block!r} that the report lacks. {suggestion(block, base.blocks)}"
            )
    return environment.from_string(source if "{% extends" in source else f'{{% extends "{name}" %}}{source}')


def _environment(folder: Path | None) -> jinja2.Environment:
    environment = ImmutableSandboxedEnvironment(
        loader=jinja2.FileSystemLoader([_BUILT_IN, folder] if folder else _BUILT_IN, encoding="utf-8-sig"),
        autoescape=jinja2.select_autoescape(disabled_extensions=("txt", "md"), default=True),
        undefined=jinja2.StrictUndefined,
        finalize=_printable,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    formats = (
        numbers.percent,
        numbers.count,
        numbers.significant,
        plural,
        listed,
        capitalised,
        one_line,
    )
    environment.filters |= {function.__name__: function for function in formats}
    return environment


def _printable(value: Any) -> Any:
    return printable(value) if type(value) is str else value  # markup is already made of such text


def _context(review: Review) -> Mapping[str, Any]:
    explanation, comparison = review.explanation, review.explanation.comparison
    return {
        "title": page.title(explanation),
        "date": page.report_date(explanation),
        "model": page.model_name(explanation),
        "details": explanation.config.report,
        "reviewers": page.reviewers(explanation),
        "findings": review.findings,
        "leading_findings": first_page(review.findings),
        "checks": review.checks,
        "checks_sentence": checks_sentence(review.checks),
        "passed": review.passed,
        "review": review,
        "terms": review.terms,
        "explanation": explanation,
        "prediction": explanation.prediction,
        "data": explanation.data,
        "method": explanation.method,
        "settings": explanation.settings,
        "settings_used": page.settings_used(explanation.settings),
        "record": explanation.record,
        "comparison": comparison,
        "origin_sentence": changes.origin_sentence(explanation),
        "structure_sentences": changes.structure_sentences(comparison, review.terms, most=40)
        if comparison
        else [],
        "change_sentence": lambda reading: changes.change_sentence(reading, review.terms),
        "change_level": lambda number, output: changes.level(number, output, review.changes, review.terms),
        "explained_sentence": together.explained_sentence(explanation),
        "output_names": [
            output.name if output.name == output.label else f"{output.name} ({output.label})"
            for output in explanation.prediction.outputs
        ],
        "moderate_from": MODERATE_FROM,
        "high_from": HIGH_FROM,
    }
