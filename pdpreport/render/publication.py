"""One set of results on its way to files. The document, the charts and each format are made once."""

import importlib
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from pdpreport.base.progress import Progress, silent
from pdpreport.config.config_file import Detail
from pdpreport.render.blocks import Block, Chart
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
    detail: Detail | None = None  # in place of the config's
    word_template: Path | None = None
    _drawn: dict[Chart, bytes] = field(default_factory=dict)
    _contents: dict[str, bytes] = field(default_factory=dict)

    def content(self, suffix: str) -> bytes:
        if suffix.lower() not in self._contents:
            self._contents[suffix.lower()] = format_module(suffix).write(self)
        return self._contents[suffix.lower()]

    @property
    def shown_detail(self) -> Detail:
        return self.detail or self.review.explanation.config.report.detail

    # These two load matplotlib, which results and tables do without.
    @cached_property
    def sections(self) -> dict[str, list[Block]]:
        from pdpreport.topics.outline import report_sections

        return report_sections(self.review, self.shown_detail)

    def svg(self, chart: Chart) -> bytes:
        from pdpreport.render.figures import svg

        if chart not in self._drawn:
            self._drawn[chart] = svg(chart)
        return self._drawn[chart]
