"""[[sections]]: the owner's own Markdown. It travels in the results with its images, so it needs no file."""

import base64
import hashlib
import io
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from pdpreport.config import limits
from pdpreport.config.settings import convert
from pdpreport.errors import PdpReportError

if TYPE_CHECKING:
    from markdown_it.tree import SyntaxTreeNode

_IMAGE_PREFIXES = {"PNG": "data:image/png;base64,", "JPEG": "data:image/jpeg;base64,"}
_ELSEWHERE = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+:|[/\\]{2}")  # a single letter is a drive


@dataclass(frozen=True)
class SectionKeys:
    title: str = field(default="", metadata={"help": "The section's heading."})
    file: str = field(default="", metadata={"help": "A Markdown file, relative to the config file."})
    text: str = field(default="", metadata={"help": "The Markdown itself, in place of a file."})


@dataclass(frozen=True)
class OwnerSection:
    title: str
    text: str
    file: str = ""  # without its folder
    images: dict[str, str] = field(default_factory=dict)  # a data URL for each path in the text

    def __post_init__(self) -> None:
        if not all(url.startswith(tuple(_IMAGE_PREFIXES.values())) for url in self.images.values()):
            raise ValueError("a section's image is not embedded")

    @property
    def hashes(self) -> list[tuple[str, str]]:
        """The name and SHA-256 of its text, and of each image."""
        images = [(Path(unquote(path)).name, image_bytes(url)) for path, url in self.images.items()]
        parts = [(self.file, self.text.encode()), *images]
        return [(name, hashlib.sha256(content).hexdigest()) for name, content in parts]


def image_bytes(url: str) -> bytes:
    return base64.b64decode(url.partition(",")[2])


def parse_markdown(text: str) -> "SyntaxTreeNode":
    """CommonMark with tables, in which HTML is text."""
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

    # The parser drops what lies deeper than its own limit, so ours comes first.
    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": 2 * limits.MAX_NESTING}).enable("table")
    tokens = parser.parse(text.removeprefix("\ufeff"))
    levels = (part.level for token in tokens for part in (token, *(token.children or ())))
    if max(levels, default=0) > limits.MAX_NESTING:
        raise PdpReportError("Its lists, quotes or emphasis are nested too deeply.")
    return SyntaxTreeNode(tokens)


def read_sections(given: Any, folder: Path) -> tuple[OwnerSection, ...]:
    if not isinstance(given, list | tuple) or not all(isinstance(keys, Mapping) for keys in given):
        raise PdpReportError(
            "Write each section under a heading of its own, with two brackets: [[sections]]."
        )
    if len(given) > limits.MAX_SECTIONS:
        raise PdpReportError(f"There are {len(given)} sections, and the limit is {limits.MAX_SECTIONS}.")
    sections, room = [], limits.MAX_IMAGE_BYTES
    for number, entry in enumerate(given, start=1):
        plain = {key: str(value) if isinstance(value, os.PathLike) else value for key, value in entry.items()}
        keys = convert(plain, SectionKeys, "[[sections]] key")
        if not keys.title.strip() or bool(keys.file) == bool(keys.text):
            raise PdpReportError(f"Section {number} needs a title, and either file or text.")
        try:
            section, room = _read_section(keys, folder, room)
        except PdpReportError as error:
            raise PdpReportError(f"The section {keys.title!r:.80}: {error}") from None
        sections.append(section)
    return tuple(sections)


def _read_section(keys: SectionKeys, folder: Path, room: int) -> tuple[OwnerSection, int]:
    """With the room that is left for images."""
    most = limits.MAX_SECTION_BYTES
    content = _read(keys.file, folder, most) if keys.file else keys.text.encode(errors="surrogatepass")
    if len(content) > most:
        raise PdpReportError(f"Its text is over {most // 2**10} KB. Split it into several sections.")
    try:
        text = content.decode()
    except UnicodeDecodeError:
        raise PdpReportError("It is not text in UTF-8. Save it as Markdown, in UTF-8.") from None
    tree, images = parse_markdown(text), {}
    if not tree.children:
        raise PdpReportError("It is empty. Write it, or leave it out.")
    for node in tree.walk():
        if node.type == "tr" and len(node.children) > limits.MAX_SECTION_COLUMNS:
            raise PdpReportError(f"A table has over {limits.MAX_SECTION_COLUMNS} columns. Split it.")
        if node.type == "image":
            path = str(node.attrs["src"])
            image = _read(unquote(path), folder, room)
            if (room := room - len(image)) < 0:
                raise PdpReportError(
                    f"The sections' images are over {limits.MAX_IMAGE_BYTES // 2**20} MB in all. Shrink them."
                )
            images[path] = _image_url(unquote(path), image)
    return OwnerSection(keys.title, text, Path(keys.file).name, images), room


def _read(name: str, folder: Path, most: int) -> bytes:
    """One byte more than `most`, if it has that many."""
    if _ELSEWHERE.match(name):
        raise PdpReportError(
            f"{name!r:.80} is no local file, and nothing is fetched. Save it beside the config file, "
            "and give its name."
        )
    try:
        if not (folder / name).is_file():
            raise PdpReportError(f"There is no file {name!r:.200}. Its path starts at the config file.")
        with (folder / name).open("rb") as file:
            return file.read(most + 1)
    except OSError as error:
        raise PdpReportError(f"Cannot read {name!r:.200}: {error.strerror}.") from None


def _image_url(name: str, content: bytes) -> str:
    from PIL import Image

    too_large = f"The image {name!r} has over {limits.MAX_IMAGE_PIXELS // 10**6} million pixels. Shrink it."
    try:
        with Image.open(io.BytesIO(content), formats=list(_IMAGE_PREFIXES)) as image:
            if image.width * image.height > limits.MAX_IMAGE_PIXELS:
                raise PdpReportError(too_large)
            if image.mode == "CMYK":  # an archive PDF has no profile for it
                raise PdpReportError(f"The image {name!r} is in CMYK. Export it in RGB.")
            image.load()
            prefix = _IMAGE_PREFIXES["PNG" if image.format == "PNG" else "JPEG"]  # a phone's JPEG is "MPO"
    except Image.DecompressionBombError:
        raise PdpReportError(too_large) from None
    except (OSError, SyntaxError):
        raise PdpReportError(f"The image {name!r} is no readable PNG or JPEG. Export it as one.") from None
    return prefix + base64.b64encode(content).decode()
