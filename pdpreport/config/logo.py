"""The logo travels inside the results as a data URL, so that a redrawn report needs no other file."""

import base64
from pathlib import Path

from pdpreport.config.limits import MAX_LOGO_BYTES
from pdpreport.errors import PdpReportError

_MEDIA_TYPES = {".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".svg": "image/svg+xml"}
LOGO_PREFIXES = tuple(f"data:{media_type};base64," for media_type in _MEDIA_TYPES.values())


def logo_url(path: Path) -> str:
    media_type = _MEDIA_TYPES.get(path.suffix.lower())
    if media_type is None:
        raise PdpReportError(f"The logo {path.name!r} must be a PNG, JPEG or SVG file.")
    if not path.is_file():
        raise PdpReportError(f"The logo {str(path)!r} does not exist. Its path starts at the config file.")
    if path.stat().st_size > MAX_LOGO_BYTES:
        raise PdpReportError(f"The logo {path.name!r} is over {MAX_LOGO_BYTES // 2**20} MB. Shrink it.")
    _check_image(path, media_type)
    return f"data:{media_type};base64,{base64.b64encode(path.read_bytes()).decode()}"


def _check_image(path: Path, media_type: str) -> None:
    from xml.etree import ElementTree

    from PIL import Image

    try:
        if media_type == "image/svg+xml":
            ElementTree.parse(path)
        else:
            with Image.open(path) as image:
                image.verify()
    except (OSError, SyntaxError, Image.DecompressionBombError):
        raise PdpReportError(f"The logo {path.name!r} is not a readable image. Export it again.") from None
