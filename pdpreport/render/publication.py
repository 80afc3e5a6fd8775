"""One set of results on its way to files. The document, the charts and each format are made once."""

import importlib
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from pdpreport.base.progress import Progress, silent
from pdpreport.config.config_file import Detail
from pdpreport.render.charts.specs import Picture, Swatch
from pdpreport.render.blocks import Box
from pdpreport.topics.outline import report_sections
from pdpreport.render.drawing.canvas import Canvas
from pdpreport.render.drawing.pictures import draw
from pdpreport.render.formats import FORMATS
from pdpreport.topics.review import Review


def format_module(suffix: str) -> Any:
    return importlib.import_module(f"pdpreport.render.formats.{FORMATS[suffix.lower()]}")


@dataclass(frozen=True)
class Publication:
    review: Review
    archive: bool = False
    templates: Path | None = None
    progress: Progress = silent
    detail: Detail | None = None
    word_template: Path | None = None
    _drawn: dict[object, Canvas] = field(default_factory=dict)
    _contents: dict[str, bytes] = field(default_factory=dict)

    def content(self, suffix: str) -> bytes:
        if suffix.lower() not in self._contents:
            self._contents[suffix.lower()] = format_module(suffix).write(self)
        return self._contents[suffix.lower()]

    @cached_property
    def sections(self) -> dict[str, Box]:
        return report_sections(self.review, self.detail or self.review.explanation.config.report.detail)

    def canvas(self, picture: Picture) -> Canvas:
        """Of a picture in the sections. Equal swatches are drawn once; any other is one of a kind."""
        key = picture if isinstance(picture, Swatch) else id(picture)
        if key not in self._drawn:
            self._drawn[key] = draw(picture)
        return self._drawn[key]
