"""Fill in the templates: the package's own, or a user's in front of them, always in Jinja's sandbox."""

import base64
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import jinja2
from jinja2.sandbox import ImmutableSandboxedEnvironment
from markupsafe import Markup

from pdpreport.base.words import capitalised, listed, one_line, plural, printable, unmarked
from pdpreport.errors import PdpReportError, first_line, suggestion
from pdpreport.render.blocks import HALF_WIDTH, PAGE_WIDTH, Block, Chart, Section, plain_text
from pdpreport.render.fonts import width_in_ems
from pdpreport.render.publication import Publication
from pdpreport.topics.numbers import percent, significant
from pdpreport.topics.summary.details import report_date, report_title, versioned_title

_PACKAGE = Path(__file__).parents[1]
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


def whole_page(
    publication: Publication,
    paged: bool,
    *,
    is_framed: bool = False,
    tightness: int = 0,
    is_trial: bool = False,
) -> str:
    """`tightness` is that of the first page. A trial has that page alone."""

    def address(chart: Chart) -> str:
        return "data:image/svg+xml;base64," + base64.b64encode(publication.svg(chart)).decode()

    review, folder, sections = publication.review, publication.templates, publication.sections
    if is_trial:
        sections = {name: blocks if name == "first_page" else [] for name, blocks in sections.items()}
    environment = _environment(folder)
    context = {
        # The docs offer these to users' templates.
        "title": report_title(review.explanation),
        "date": report_date(review.explanation),
        "passed": review.passed,
        "details": review.explanation.config.report,
        "findings": review.findings,
        "checks": review.checks,
        "explanation": review.explanation,
        # The rest serve report.html.
        "show": _macros(environment, "blocks.html", address=address, pdf=paged),
        "sections": sections,
        "outline": [block for blocks in sections.values() for block in blocks if isinstance(block, Section)],
        "running_title": versioned_title(review.explanation),
        "pdf": paged,
        "is_framed": is_framed,
        "tightness": tightness,
        "is_trial": is_trial,
    }
    if folder is None:
        return environment.get_template("report.html").render(context)
    try:
        return _customised(environment, "report.html", folder).render(context)
    except jinja2.TemplateSyntaxError as error:
        raise PdpReportError(f"The template {error.name}, line {error.lineno}: {error.message}") from None
    except PdpReportError:
        raise
    except Exception as error:  # a template's expressions can raise anything
        raise PdpReportError(f"A template in {str(folder)!r} failed. {first_line(error)}") from error


def notebook_frame(publication: Publication) -> str:
    page = whole_page(publication, paged=False, is_framed=True)
    return _environment(None).get_template("notebook.html").render(page=page)


def mail_body(title: str, blocks: Sequence[Block], address: Callable[[Chart], str]) -> str:
    environment = _environment(None)
    show = _macros(environment, "mail_blocks.html", address=address)
    return environment.get_template("mail.html").render(title=title, blocks=blocks, show=show)


def font_rules(faces: Iterable[tuple[str, tuple[str, int, str]]]) -> str:
    """Of each URL, with its family, weight and style."""
    return _environment(None).get_template("fonts.css").render(faces=faces)


def _macros(environment: jinja2.Environment, name: str, **variables: Any) -> Callable[..., Markup]:
    """`show`, which lays out a block or a piece of text by the template's macro of its name."""

    def show(part: Any, *level: int) -> Markup:
        if isinstance(part, list | tuple):
            return Markup().join(show(member, *level) for member in part)
        return Markup(
            getattr(macros, "String" if isinstance(part, str) else type(part).__name__)(part, *level)
        )

    macros = environment.get_template(name).make_module({"show": show, **variables})
    return show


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
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: printable(unmarked(value)) if type(value) is str else value,  # not of Markup
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    formats = (
        percent,
        significant,
        plural,
        listed,
        capitalised,
        one_line,
        plain_text,
        css_string,
        width_in_ems,
    )
    environment.filters |= {function.__name__: function for function in formats}
    environment.globals |= {"PAGE_WIDTH": PAGE_WIDTH, "HALF_WIDTH": HALF_WIDTH}
    return environment


def css_string(text: str) -> Markup:
    """All but letters and digits are written by number, so that users' text cannot end the string."""
    spelt = (letter if letter.isalnum() else f"\\{ord(letter):06x}" for letter in one_line(text))
    return Markup(f'"{"".join(spelt)}"')
