"""From one set of results to the content of each kind of file."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pdpreport.base.progress import Progress, silent
from pdpreport.errors import PdpReportError
from pdpreport.render.charts.specs import Picture, Swatch
from pdpreport.render.drawing.fonts import SANS_STACK
from pdpreport.render.formats import pdf, templating
from pdpreport.render.formats.markdown import markdown_bytes
from pdpreport.render.formats.spreadsheets import csv_bytes, xlsx_bytes
from pdpreport.render.page import Page, lay_out
from pdpreport.results.storage import results_json
from pdpreport.review.summary import Review

SUFFIXES = (".pdf", ".html", ".json", ".csv", ".xlsx", ".md", ".eml")


def check_outputs(paths: Iterable[Path], archive: bool, templates: Path | None) -> None:
    """Find what would stop the files from being made, before the long work starts."""
    suffixes = set()
    for path in paths:
        if path.suffix.lower() not in SUFFIXES:
            raise PdpReportError(
                f"Cannot tell what to write to {str(path)!r}. End it in {', '.join(SUFFIXES)}."
            )
        if path.is_dir():
            raise PdpReportError(f"Cannot write {str(path)!r}: it is a folder. Choose another name.")
        suffixes.add(path.suffix.lower())
    if suffixes & {".pdf", ".eml"}:
        pdf.load_weasyprint()
    elif archive:
        raise PdpReportError("An archive is a PDF, and none was asked for. Add an output that ends in .pdf.")
    if templates:
        templating.check_folder(templates)


@dataclass(frozen=True)
class Publication:
    """Draws the charts and the PDF once, however many files use them."""

    review: Review
    archive: bool = False
    templates: Path | None = None
    jobs: int | None = None
    progress: Progress = silent

    def content(self, path: Path) -> bytes:
        match path.suffix.lower():
            case ".pdf":
                return self._pdf
            case ".html":
                return self.html(for_pdf=False).encode()
            case ".json":
                return results_json(self.review)
            case ".csv":
                return csv_bytes(self.review)
            case ".xlsx":
                return xlsx_bytes(self.review)
            case ".md":
                return markdown_bytes(self.review)
        from pdpreport.render.formats.mail import eml_bytes

        return eml_bytes(self.review, self._page, self._pdf)

    def html(self, for_pdf: bool) -> str:
        from pdpreport.render.drawing.pictures import data_url  # matplotlib is slow to import

        drawn = self._drawn
        return templating.fill(
            "report.html",
            self.review,
            self.templates,
            page=self._page,
            url=lambda picture: data_url(drawn[_key(picture)], for_pdf),
            pdf=for_pdf,
            sans=SANS_STACK,
        )

    @cached_property
    def _page(self) -> Page:
        return lay_out(self.review)

    @cached_property
    def _drawn(self) -> dict[object, bytes]:
        from pdpreport.render.drawing.pictures import draw_pictures

        pictures: dict[object, Picture] = {}
        for chart in self._page.charts():
            pictures |= {
                _key(each): each for each in (chart.picture, *(swatch for swatch, _ in chart.legend))
            }
        return dict(
            zip(pictures, draw_pictures(list(pictures.values()), self.jobs, self.progress), strict=True)
        )

    @cached_property
    def _pdf(self) -> bytes:
        html = self.html(for_pdf=True)
        self.progress("PDF pages", 0, 1)
        results = results_json(self.review) if self.archive else None
        return pdf.write_pdf(html, self.review.explanation.record.created, results)


def _key(picture: Picture) -> object:
    """Equal swatches are drawn once. Every other picture is one of a kind."""
    return picture if isinstance(picture, Swatch) else id(picture)
