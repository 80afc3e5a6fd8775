"""Colours and marks. The colours suit colour-blind readers, and each has a dash or marker of its own."""

from dataclasses import dataclass
from typing import Literal

INK, MUTED, RULE, GRID = "#1b2733", "#566370", "#98a3ad", "#e4e8ec"
RED, THIN = "#a8261b", "#aeb8c1"
BLUE, AMBER, PALE_AMBER, BAR = "#14568c", "#b86a00", "#fcf0dc", "#b4bec7"
# Light to dark, so that the order survives printing in grey.
RAMP = ("#e3eef7", "#c4dcee", "#9fc5e2", "#76a9d2", "#4f8bbd", "#2f6da3", "#19507f", "#0c3357")

Marker = Literal["dot", "square", "diamond", "triangle"]


@dataclass(frozen=True)
class Look:
    description: str  # the legend's alternative text
    colour: str
    marker: Marker = "dot"
    dash: tuple[float, ...] = ()
    width: float = 1.7
    hollow: bool = False


def tint(colour: str, strength: float) -> str:
    """The colour thinned with white. Solid tints print alike everywhere, which transparency does not."""
    channels = (int(colour[at : at + 2], 16) for at in (1, 3, 5))
    return "#" + "".join(f"{round(255 - (255 - channel) * strength):02x}" for channel in channels)


SERIES = (
    Look("blue, solid, dots", BLUE),
    Look("orange, dashed, squares", "#cf5410", "square", (3.2, 1.4)),
    Look("green, dotted, triangles", "#0a8060", "triangle", (1, 1)),
    Look("purple, dash-dotted, diamonds", "#9b4f96", "diamond", (4, 1.2, 1, 1.2)),
    Look("gold, long dashes, hollow squares", "#9a7b00", "square", (6.5, 1.6), hollow=True),
    Look("light blue, short dashes, hollow triangles", "#3fa0d8", "triangle", (2, 2), hollow=True),
)
ALE = Look("thin black, hollow dots", INK, width=0.7, hollow=True)
BASELINE = Look("grey, dashed, hollow diamonds", "#78838d", "diamond", (2.6, 1.6), 1.4, hollow=True)
BASELINES = (  # from the latest back
    BASELINE,
    Look("grey, dotted, hollow squares", "#78838d", "square", (0.8, 1.4), 1.2, hollow=True),
    Look("light grey, long dashes, hollow triangles", "#98a3ad", "triangle", (6, 1.6), 1.0, hollow=True),
)
TAILS = Look("thin blue", tint(BLUE, 0.6), width=0.8)
FEW_ROWS = Look("grey dots", THIN)
OWN_CURVE = Look("faint grey", "#aeb8c1", width=0.35)
PREDICTED = Look("slate dots", "#46545f", width=0.8)
MARK = Look("red", RED)
ACTUAL = Look("hollow orange diamonds", "#cf5410", "diamond", hollow=True)
