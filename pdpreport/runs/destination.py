"""Write a run's files so that a failure leaves the earlier ones whole."""

import os
import secrets
import shutil
import stat
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import get_args

from pdpreport.base.process import collecting_rarely
from pdpreport.base.progress import Progress
from pdpreport.config.config_file import Detail
from pdpreport.errors import PdpReportError, quoted, suggestion
from pdpreport.render.formats import FORMATS
from pdpreport.render.publication import Publication, format_module
from pdpreport.render.templating import check_folder
from pdpreport.topics.review import Review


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
    path, written = Path(), []
    try:
        with ExitStack() as stack:
            drafts = {}
            for path, content in contents.items():
                place = path.resolve()  # a link stays a link
                place.parent.mkdir(parents=True, exist_ok=True)
                # In a temporary folder it would take on that folder's access, which on Windows is private.
                drafts[path] = place.with_name(f".pdpreport-{secrets.token_hex(8)}")
                stack.callback(_discard, drafts[path])
                _write_draft(drafts[path], place, content)
            for path, draft in drafts.items():
                draft.replace(path.resolve())
                written.append(path)
    except OSError as error:
        remedy = "Choose another place."
        if isinstance(error, PermissionError):
            remedy = "If another program has it open, close it. Otherwise choose another place."
        state = "No file was changed."
        if written:
            unwritten = quoted([other for other in contents if other not in written], len(contents))
            state = f"Written: {quoted(written, len(contents))}. Not written: {unwritten}."
        raise PdpReportError(f"Cannot write {str(path)!r}: {error.strerror}. {remedy} {state}") from None


def _write_draft(draft: Path, place: Path, content: bytes) -> None:
    """With the access of the file that it will replace, from before it holds anything."""
    is_new = not place.exists()
    if not is_new and os.access(place, os.W_OK):
        place.open("r+b").close()  # fails if it is locked, while no file has been replaced yet
    with open(draft, "xb", opener=partial(os.open, mode=0o666 if is_new else 0o600)) as file:
        if not is_new:
            _copy_access(place, draft)
        file.write(content)


def _copy_access(place: Path, draft: Path) -> None:
    old = place.stat()
    if hasattr(os, "chown"):
        for owner, group in ((-1, old.st_gid), (old.st_uid, -1)):
            with suppress(OSError):  # not everyone may give a file away
                os.chown(draft, owner, group)
    with suppress(OSError):  # a shared drive may have no modes
        shutil.copystat(place, draft)
        if draft.stat().st_gid != old.st_gid:  # what one group was allowed does not pass to another
            draft.chmod(old.st_mode & ~stat.S_IRWXG)


def _discard(draft: Path) -> None:
    with suppress(OSError):
        draft.chmod(0o600)  # Windows deletes no file that is read-only
    with suppress(OSError):
        draft.unlink()
