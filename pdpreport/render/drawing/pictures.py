"""Turn charts into SVG, on several cores when there are enough of them to repay the start."""

import base64
import re
from collections.abc import Sequence

import joblib

from pdpreport.base.cores import worker_count
from pdpreport.base.progress import Progress
from pdpreport.render.charts.specs import Map, Picture, Profile, Sheet, Swatch, Thumbnail
from pdpreport.render.drawing.canvas import Canvas, drawing
from pdpreport.render.drawing.maps import draw_map
from pdpreport.render.drawing.miniatures import draw_sheet, draw_swatch, draw_thumbnail
from pdpreport.render.drawing.profiles import draw_profile

_HELD_LENGTH = re.compile(rb' textLength="[\d.]+" lengthAdjust="\w+">')
_BATCH = 25
_PICTURES_PER_WORKER = 250


def draw_pictures(pictures: Sequence[Picture], jobs: int | None, progress: Progress) -> list[bytes]:
    workers = max(1, min(worker_count(jobs), len(pictures) // _PICTURES_PER_WORKER))
    batches = (
        joblib.delayed(_draw_batch)(pictures[at : at + _BATCH]) for at in range(0, len(pictures), _BATCH)
    )
    drawn: list[bytes] = []
    # Processes, whatever backend the caller has configured: matplotlib is not thread-safe.
    for batch in joblib.Parallel(workers, backend="loky", return_as="generator")(batches):
        drawn += batch
        progress("Charts", len(drawn), len(pictures))
    return drawn


def data_url(svg: bytes, for_pdf: bool) -> str:
    """The PDF has the charts' own font, so its labels need not be held to a length."""
    content = _HELD_LENGTH.sub(b">", svg) if for_pdf else svg
    return "data:image/svg+xml;base64," + base64.b64encode(content).decode()


def png_bytes(picture: Picture, dpi: int) -> bytes:
    with drawing():
        return _draw(picture).png(dpi)


def _draw_batch(pictures: Sequence[Picture]) -> list[bytes]:
    with drawing():
        return [_draw(each).svg() for each in pictures]


def _draw(picture: Picture) -> Canvas:
    match picture:
        case Profile():
            return draw_profile(picture)
        case Map():
            return draw_map(picture)
        case Thumbnail():
            return draw_thumbnail(picture)
        case Sheet():
            return draw_sheet(picture)
        case Swatch():
            return draw_swatch(picture)
