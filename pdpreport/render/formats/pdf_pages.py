"""Whether a PDF's pages are those that its results give."""

import hashlib
import io
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast, get_args

from pdpreport.config.config_file import Detail

_STAMP = re.compile(
    r"pdpreport (?P<release>\S*)(?: \((?P<layout>[^;]*); (?P<detail>\w+) detail(?P<own>; own templates)?\))?"
)
_NOT_DRAWN = {"/Parent", "/P", "/StructParent", "/StructParents", "/Length", "/Filter", "/DecodeParms"}


@dataclass(frozen=True)
class Stamp:
    """What the pages depend on besides the results. It stands in the PDF as its creator."""

    release: str
    layout: str = ""  # the versions of what drew the charts and broke the lines and pages
    detail: Detail | None = None
    has_templates: bool = False

    def __str__(self) -> str:
        own = "; own templates" if self.has_templates else ""
        return f"pdpreport {self.release} ({self.layout}; {self.detail} detail{own})"


def read_stamp(path: Path) -> Stamp | None:
    import pypdf

    metadata = pypdf.PdfReader(path).metadata
    found = _STAMP.fullmatch(str(metadata.creator if metadata else ""))
    if found is None:
        return None
    detail = cast(Detail, found["detail"]) if found["detail"] in get_args(Detail) else None
    return Stamp(found["release"], found["layout"] or "", detail, bool(found["own"]))


def differing_pages(first: bytes, second: bytes) -> list[int]:
    """By all that they draw: text, charts, fonts and annotations. Saving a file again changes none."""
    ours, theirs = _page_digests(first), _page_digests(second)
    count = max(len(ours), len(theirs))
    # The pages share their fonts and charts, so one changed page would otherwise name them all.
    for part in (0, 1):
        pages = [
            at + 1
            for at in range(count)
            if [page[part] for page in ours[at : at + 1]] != [page[part] for page in theirs[at : at + 1]]
        ]
        if pages:
            return pages
    return []


def _page_digests(pdf: bytes) -> list[tuple[str, str]]:
    """Of each page's own content, and of all that it draws."""
    import pypdf
    from pypdf.generic import IndirectObject, StreamObject

    known: dict[int, str] = {}

    def digest(part: Any) -> str:
        if isinstance(part, IndirectObject):
            if part.idnum not in known:
                known[part.idnum] = "itself"
                known[part.idnum] = digest(part.get_object())
            return known[part.idnum]
        text: object = round(float(part), 4) if isinstance(part, int | float) else str(part)
        if isinstance(part, list):
            text = list(map(digest, part))
        elif isinstance(part, dict):
            text = sorted((key, digest(item)) for key, item in part.items() if key not in _NOT_DRAWN)
        content = part.get_data() if isinstance(part, StreamObject) else b""
        return hashlib.sha256(repr(text).encode() + content).hexdigest()

    def drawn(page: Any) -> list[Any]:
        notes = [note.get_object() for note in page.get("/Annots", [])]
        shown = [note for note in notes if note.get("/Subtype") != "/Link" or "/AP" in note]
        return [page.get("/Contents"), shown, list(page.cropbox), page.rotation]

    pages = pypdf.PdfReader(io.BytesIO(pdf)).pages
    return [(digest(drawn(page)), digest(page.get("/Resources"))) for page in pages]
