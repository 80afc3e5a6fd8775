"""Turn charts into SVG data URLs, on several cores when there are enough of them to repay the start."""

import base64
from collections.abc import Sequence

import joblib

from pdpreport.progress import Progress
from pdpreport.render.canvas import Canvas, drawing
from pdpreport.render.charts import Map, Picture, Profile, Swatch, Thumbnail
from pdpreport.render.maps import draw_map
from pdpreport.render.miniatures import draw_swatch, draw_thumbnail
from pdpreport.render.profiles import draw_profile

_BATCH = 25
_PICTURES_PER_WORKER = 250


def draw_pictures(pictures: Sequence[Picture], jobs: int | None, progress: Progress) -> list[str]:
    cores = joblib.cpu_count() if jobs in (None, -1) else jobs
    workers = max(1, min(cores or 1, len(pictures) // _PICTURES_PER_WORKER))
    batches = (
        joblib.delayed(_draw_batch)(pictures[at : at + _BATCH]) for at in range(0, len(pictures), _BATCH)
    )
    urls: list[str] = []
    # Processes, whatever backend the caller has configured: matplotlib is not thread-safe.
    for batch in joblib.Parallel(workers, backend="loky", return_as="generator")(batches):
        urls += batch
        progress("Charts", len(urls), len(pictures))
    return urls


def _draw_batch(pictures: Sequence[Picture]) -> list[str]:
    with drawing():
        return [
            "data:image/svg+xml;base64," + base64.b64encode(_draw(each).svg()).decode() for each in pictures
        ]


def _draw(picture: Picture) -> Canvas:
    match picture:
        case Profile():
            return draw_profile(picture)
        case Map():
            return draw_map(picture)
        case Thumbnail():
            return draw_thumbnail(picture)
        case Swatch():
            return draw_swatch(picture)
