"""The report's typefaces. They come from packages, so that pages break alike on every machine."""

from functools import cache
from importlib.resources import files
from pathlib import Path

from fontTools.ttLib import TTFont

SANS, SERIF = "Source Sans Pro", "Source Serif Pro"
# For a browser, which shows the HTML report and its charts in the reader's own fonts.
SANS_STACK = f"'{SANS}', 'Segoe UI', 'Helvetica Neue', Arial, sans-serif"


def font_file(family: str, weight: str) -> Path:
    package = "font_" + family.lower().replace(" ", "_")
    return Path(str(files(package) / "files" / f"{family.replace(' ', '')}-{weight}.ttf"))


def has_glyphs(text: str) -> bool:
    return all(ord(letter) in _advances() for letter in text if letter != "\n")


def width_in_ems(text: str) -> float:
    """A letter from another font is taken to be as wide as a CJK one."""
    return sum(_advances().get(ord(letter), 1.0) for letter in text)


@cache
def _advances() -> dict[int, float]:
    with TTFont(font_file(SANS, "Regular"), lazy=True) as font:
        return {
            code: font["hmtx"][name][0] / font["head"].unitsPerEm for code, name in font.getBestCmap().items()
        }
