"""The PDF: WeasyPrint on the report's HTML, allowed to fetch nothing and to fail at nothing in silence."""

import contextlib
import hashlib
import io
import logging
import re
import threading
import warnings
from collections.abc import Callable, Iterator
from datetime import datetime
from pathlib import Path
from types import ModuleType
from typing import Any

import matplotlib

from pdpreport.base.process import finishing_first
from pdpreport.errors import PdpReportError, PdpReportWarning, first_line
from pdpreport.render.fonts import SANS, SERIF, font_file
from pdpreport.render.formats.pdf_pages import Stamp
from pdpreport.render.publication import Publication
from pdpreport.render.templating import font_rules, whole_page
from pdpreport.results.storage import ATTACHMENT
from pdpreport.version import __version__

_TIGHTEST = 3  # of the first page's styles in pdf.css


def check() -> None:
    _load_weasyprint()


def write(publication: Publication) -> bytes:
    html = whole_page(publication, paged=True, tightness=_first_page_tightness(publication))
    publication.progress("PDF pages", 0, 1)
    results = publication.content(".json") if publication.archive else None
    stamp = Stamp(__version__, layout_versions(), publication.shown_detail, publication.templates is not None)
    return write_pdf(html, publication.review.explanation.record.created, results, str(stamp))


def _first_page_tightness(publication: Publication) -> int:
    """The loosest of the styles in which the first page is one page, found by laying it out."""
    with _typesetter() as (lay_out, _):
        for tightness in range(_TIGHTEST + 1):
            _, *later = lay_out(whole_page(publication, paged=True, tightness=tightness, is_trial=True)).pages
            if not any("summary" in page.anchors for page in later):
                return tightness
    return 0  # it runs over in any case


def layout_versions() -> str:
    weasyprint = _load_weasyprint()
    pango = weasyprint.text.ffi.pango.pango_version()
    return f"WeasyPrint {weasyprint.__version__}, Pango {pango}, matplotlib {matplotlib.__version__}"


def _load_weasyprint() -> ModuleType:
    try:
        with contextlib.redirect_stdout(io.StringIO()):  # it prints a banner of its own before it fails
            import weasyprint
    except OSError:
        raise PdpReportError(
            "PDF output needs the Pango library, which is not installed. HTML output works without it. "
            "On Debian or Ubuntu: apt-get install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0. "
            "On macOS: brew install pango. With conda, on any system: conda install -c conda-forge pango."
        ) from None
    module: ModuleType = weasyprint
    return module


def write_pdf(html: str, created: str, archived_results: bytes | None, creator: str) -> bytes:
    """PDF/UA-1, or with results to embed, PDF/A-3a. Both are tagged."""
    weasyprint = _load_weasyprint()
    options: dict[str, Any] = {
        "pdf_variant": "pdf/ua-1",
        "pdf_identifier": hashlib.sha256(html.encode()).hexdigest()[:32].encode(),
    }
    attachments = []
    if archived_results:
        moment = datetime.fromisoformat(created)
        options["pdf_variant"] = "pdf/a-3a"
        attachments.append(
            weasyprint.Attachment(
                file_obj=io.BytesIO(archived_results),
                name=ATTACHMENT,
                description="The results from which this report is drawn",
                relationship="Data",
                created=moment,
                modified=moment,
            )
        )
    options |= {"attachments": attachments, "pdf_tags": True}
    with _typesetter() as (lay_out, records):
        pages = lay_out(html, **options)
        pages.metadata.generator = creator
        pdf: bytes = pages.write_pdf(**options)
    _judge(records, archive=bool(archived_results))
    return pdf


@contextlib.contextmanager
def _typesetter() -> Iterator[tuple[Callable[..., Any], list[logging.LogRecord]]]:
    """A function that lays HTML out in the report's fonts, and what WeasyPrint logs meanwhile."""
    weasyprint = _load_weasyprint()
    fetcher = weasyprint.urls.URLFetcher(allowed_protocols={"data"}, fail_on_errors=True)
    fonts = weasyprint.text.fonts.FontConfiguration()

    def lay_out(html: str, **options: Any) -> Any:
        return weasyprint.HTML(string=html, url_fetcher=fetcher).render(font_config=fonts, **options)

    # WeasyPrint swallows any exception while it draws an SVG, Ctrl-C too.
    with _logged() as records, finishing_first(at_once=True):
        try:
            _add_fonts(weasyprint, fonts)
            yield lay_out, records
        except weasyprint.urls.FatalURLFetchingError as error:
            raise PdpReportError(
                f"A PDF may use only data: URLs. Embed the file. {first_line(error)}"
            ) from None
        finally:
            fonts.__del__()  # removes its folder of fonts, which would stay if it were never collected


def _add_fonts(weasyprint: ModuleType, fonts: Any) -> None:
    faces = {
        (SANS, 400, "normal"): font_file(SANS, "Regular"),
        (SANS, 400, "italic"): font_file(SANS, "It"),
        (SANS, 600, "normal"): font_file(SANS, "Semibold"),
        (SANS, 600, "italic"): font_file(SANS, "SemiboldIt"),
        (SERIF, 400, "normal"): font_file(SERIF, "Regular"),
        (SERIF, 600, "normal"): font_file(SERIF, "Semibold"),
        ("DejaVu Sans Mono", 400, "normal"): Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSansMono.ttf"),
    }
    files = {f"font:{path.name}": path for path in faces.values()}

    class OwnFonts(weasyprint.urls.URLFetcher):  # type: ignore[misc, name-defined]
        def fetch(self, url: str, headers: object = None) -> Any:
            return weasyprint.urls.URLFetcherResponse(url, files[url].read_bytes())

    weasyprint.CSS(
        string=font_rules(zip(files, faces, strict=True)), font_config=fonts, url_fetcher=OwnFonts()
    )


def _judge(records: list[logging.LogRecord], archive: bool) -> None:
    messages = list(dict.fromkeys((record.levelno, record.getMessage()) for record in records))
    for level, message in messages:
        if level >= logging.ERROR:
            raise PdpReportError(f"The PDF could not be drawn in full: {message[:300]}")
    if uncovered := [message for _, message in messages if ".notdef" in message]:
        letters = " ".join(dict.fromkeys(re.findall(r"U\+[0-9A-F]+", " ".join(uncovered))[:8]))
        problem = f"No installed font has some of the report's characters ({letters})."
        remedy = "Install a font that has them, such as Noto Sans CJK, or set labels in the config."
        if archive:
            raise PdpReportError(f"{problem} PDF/A does not allow that. {remedy}")
        warnings.warn(
            f"{problem} The PDF shows boxes in their place. {remedy}", PdpReportWarning, stacklevel=2
        )
    for _, message in messages:
        if message not in uncovered:
            warnings.warn(f"While drawing the PDF: {message[:300]}", PdpReportWarning, stacklevel=2)


@contextlib.contextmanager
def _logged() -> Iterator[list[logging.LogRecord]]:
    """WeasyPrint only logs a broken image or link, so listen, whatever level the caller has set."""
    records: list[logging.LogRecord] = []

    def keep(record: logging.LogRecord) -> bool:
        if threading.get_ident() != caller:
            return True
        records.append(record)
        return False

    logger, caller = logging.getLogger("weasyprint"), threading.get_ident()
    level, disabled = logger.level, logger.disabled
    logger.addFilter(keep)
    logger.setLevel(logging.WARNING)
    logger.disabled = False
    try:
        yield records
    finally:
        logger.removeFilter(keep)
        logger.setLevel(level)
        logger.disabled = disabled
