"""The report's typefaces. They come from packages, so that pages break alike on every machine."""

import base64
from importlib.resources import files
from pathlib import Path

SANS, SERIF = "Source Sans Pro", "Source Serif Pro"
# For a browser, which shows the HTML report and its charts in the reader's own fonts.
SANS_STACK = f"'{SANS}', 'Segoe UI', 'Helvetica Neue', Arial, sans-serif"


def font_file(family: str, weight: str) -> Path:
    package = "font_" + family.lower().replace(" ", "_")
    return Path(str(files(package) / "files" / f"{family.replace(' ', '')}-{weight}.ttf"))


def embedded_faces() -> list[tuple[str, int, str]]:
    """Family, CSS weight and data URL of each face that the PDF uses."""
    faces = [
        (SANS, 400, "Regular"),
        (SANS, 600, "Semibold"),
        (SERIF, 400, "Regular"),
        (SERIF, 600, "Semibold"),
    ]
    return [
        (
            family,
            weight,
            "data:font/ttf;base64," + base64.b64encode(font_file(family, name).read_bytes()).decode(),
        )
        for family, weight, name in faces
    ]
