"""Write a run's files so that a failure leaves the earlier ones whole."""

import tempfile
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from pdpreport.base.collecting import collecting_rarely
from pdpreport.base.progress import Progress
from pdpreport.config.config_file import Detail
from pdpreport.errors import PdpReportError, suggestion
from pdpreport.render.formats import FORMATS
from pdpreport.render.publication import Publication, format_module
from pdpreport.render.templating import check_folder
from pdpreport.review.summary import Review


@dataclass(frozen=True)
class Destination:
    paths: tuple[Path, ...]
    archive: bool = False
    templates: Path | None = None
    detail: Detail | None = None
    word_template: Path | None = None

    def check(self) -> None:
        """Find what would stop the files from being made, before the long work starts."""
        for path in self.paths:
            if path.suffix.lower() not in FORMATS:
                raise PdpReportError(
                    f"Cannot tell what to write to {str(path)!r}. End it in {', '.join(FORMATS)}."
                )
            if path.is_dir():
                raise PdpReportError(f"Cannot write {str(path)!r}: it is a folder. Choose another name.")
            getattr(format_module(path.suffix), "check", lambda: None)()
        if self.archive and not any(path.suffix.lower() in (".pdf", ".eml") for path in self.paths):
            raise PdpReportError(
                "An archive is a PDF, and none was asked for. Add an output that ends in .pdf."
            )
        if self.detail not in (None, *get_args(Detail)):
            raise PdpReportError(
                f"detail cannot be {self.detail!r}. {suggestion(str(self.detail), get_args(Detail))}"
            )
        if self.templates:
            check_folder(self.templates)
        if self.word_template:
            self._check_word_template(self.word_template)

    def _check_word_template(self, template: Path) -> None:
        from pdpreport.render.word.template import open_template

        if not any(path.suffix.lower() == ".docx" for path in self.paths):
            raise PdpReportError(
                "A Word template was given, and no Word file was asked for. Add an output that ends in .docx."
            )
        open_template(template)
        if any(path.exists() and path.samefile(template) for path in self.paths):
            raise PdpReportError(
                f"Writing {str(template)!r} would replace the Word template. Choose another name."
            )

    def write(self, review: Review, progress: Progress) -> None:
        publication = Publication(
            review, self.archive, self.templates, progress, self.detail, self.word_template
        )
        with collecting_rarely():
            write_files({path: publication.content(path.suffix) for path in self.paths})


def write_files(contents: Mapping[Path, bytes]) -> None:
    """Write every file in full beside its place, and only then move them all in."""
    path = Path()
    try:
        with ExitStack() as stack:
            drafts = {}
            for path, content in contents.items():
                place = path.resolve()  # a link stays a link
                place.parent.mkdir(parents=True, exist_ok=True)
                folder = stack.enter_context(
                    tempfile.TemporaryDirectory(prefix=".pdpreport-", dir=place.parent)
                )
                drafts[path] = Path(folder, place.name)
                drafts[path].write_bytes(content)
            for path, draft in drafts.items():
                draft.replace(path.resolve())
    except OSError as error:
        raise PdpReportError(f"Cannot write {str(path)!r}: {error.strerror}. Choose another place.") from None
