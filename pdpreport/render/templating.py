"""Fill in the templates: the package's own, or a user's in front of them, always in Jinja's sandbox."""

import base64
from pathlib import Path

import jinja2
from jinja2.sandbox import ImmutableSandboxedEnvironment
from markupsafe import Markup

from pdpreport.base.words import capitalised, listed, one_line, plural, printable
from pdpreport.errors import PdpReportError, first_line, suggestion
from pdpreport.render.charts.specs import Picture
from pdpreport.topics.outline import listed_sections
from pdpreport.render.document.parts import report_date, report_title
from pdpreport.render.fonts import SANS_STACK
from pdpreport.render.drawing.svg import svg_bytes
from pdpreport.render.markup import Html
from pdpreport.render.publication import Publication
from pdpreport.topics.numbers import percent, significant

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


def whole_page(publication: Publication, paged: bool) -> str:
    def url(picture: Picture) -> str:
        content = svg_bytes(publication.canvas(picture), holds_lengths=not paged)
        return "data:image/svg+xml;base64," + base64.b64encode(content).decode()

    review, folder, sections = publication.review, publication.templates, publication.sections
    html = Html(url, paged)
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
        "sections": {name: Markup(html.block(each) * bool(each.blocks)) for name, each in sections.items()},
        "outline": listed_sections(sections.values()),
        "pdf": paged,
        "sans": SANS_STACK,
    }
    environment = _environment(folder)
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
        finalize=lambda value: (
            printable(value) if type(value) is str else value
        ),  # markup is printable already
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    formats = (percent, significant, plural, listed, capitalised, one_line)
    environment.filters |= {function.__name__: function for function in formats}
    return environment
