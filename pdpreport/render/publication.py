"""One set of results on its way to files. The document, the charts and each format are made once."""

import importlib
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from pdpreport.base.progress import Progress, silent
from pdpreport.render.charts.specs import Chart, Picture, Swatch
from pdpreport.render.document.blocks import Box, Image, box, leaves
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
    _contents: dict[str, bytes] = field(default_factory=dict)

    def content(self, suffix: str) -> bytes:
        if suffix.lower() not in self._contents:
            self._contents[suffix.lower()] = format_module(suffix).write(self)
        return self._contents[suffix.lower()]

    @cached_property
    def sections(self) -> dict[str, Box]:
        return report_sections(self.review)

    def svg(self, picture: Picture) -> bytes:
        """Of a picture in the sections."""
        return self._drawn[_key(picture)]

    @cached_property
    def _drawn(self) -> dict[object, bytes]:
        from pdpreport.render.drawing.pictures import draw_pictures  # matplotlib is slow to import

        pictures: dict[object, Picture] = {}
        for block in leaves(box("", *self.sections.values())):
            if isinstance(block, Chart | Image) and not isinstance(block.picture, str):
                swatches = [swatch for swatch, _ in getattr(block, "legend", ())]
                pictures |= {_key(each): each for each in (block.picture, *swatches)}
        return dict(
            zip(pictures, draw_pictures(list(pictures.values()), self.jobs, self.progress), strict=True)
        )


def _key(picture: Picture) -> object:
    """Equal swatches are drawn once. Every other picture is one of a kind."""
    return picture if isinstance(picture, Swatch) else id(picture)
