"""One set of results on its way to files. The document, the charts and each format are made once."""

import importlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from pdpreport.base.progress import Progress, silent
from pdpreport.config.config_file import Detail
from pdpreport.render.charts.specs import Chart, Picture, Swatch
from pdpreport.render.document.blocks import Box, Image, box, leaves, texts_in
from pdpreport.render.document.outline import report_sections
from pdpreport.render.formats import FORMATS
from pdpreport.review.summary import Review


def format_module(suffix: str) -> Any:
    return importlib.import_module(f"pdpreport.render.formats.{FORMATS[suffix.lower()]}")


@dataclass(frozen=True)
class Publication:
    review: Review
    archive: bool = False
    templates: Path | None = None
    jobs: int | None = None
    progress: Progress = silent
    detail: Detail | None = None
    _contents: dict[str, bytes] = field(default_factory=dict)

    def content(self, suffix: str) -> bytes:
        if suffix.lower() not in self._contents:
            self._contents[suffix.lower()] = format_module(suffix).write(self)
        return self._contents[suffix.lower()]

    @cached_property
    def sections(self) -> dict[str, Box]:
        return report_sections(self.review, self.detail or self.review.explanation.config.report.detail)

    def svg(self, picture: Picture) -> bytes:
        """Of a picture in the sections."""
        return self._drawn[_key(picture)]

    @cached_property
    def _drawn(self) -> dict[object, bytes]:
        from pdpreport.render.drawing.pictures import draw_pictures  # matplotlib is slow to import

        pictures = {_key(each): each for each in pictures_in(box("", *self.sections.values()))}
        return dict(
            zip(pictures, draw_pictures(list(pictures.values()), self.jobs, self.progress), strict=True)
        )


def _key(picture: Picture) -> object:
    """Equal swatches are drawn once. Every other picture is one of a kind."""
    return picture if isinstance(picture, Swatch) else id(picture)


def pictures_in(whole: Box) -> Iterator[Picture]:
    def among(text: Any) -> Iterator[Picture]:
        if isinstance(text, Image) and not isinstance(text.picture, str):
            yield text.picture
        elif isinstance(text, list | tuple):
            yield from (picture for each in text for picture in among(each))

    yield from among(list(texts_in(whole)))
    for block in leaves(whole):
        yield from (swatch for swatch, _ in getattr(block, "legend", ()))
        yield from [block.picture] if isinstance(block, Chart) else ()
