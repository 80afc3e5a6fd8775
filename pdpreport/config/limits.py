"""Sizes past which input is refused. docs/interface.md states them."""

from collections.abc import Mapping

MAX_TABLE_BYTES = 8 * 2**30  # after decompression
MAX_COLUMNS = 10_000
MAX_GRID_POINTS = 10_000
MAX_PAIR_CELLS = 250_000
MAX_BINS = 1_000
MAX_ICE_LINES = 1_000
MAX_SPECIAL_CODES = 20  # of one feature
MAX_FORMULA_LENGTH = 10_000
MAX_COMPARED = 10
MAX_SEGMENTS = 50
MAX_REFITS = 200
MAX_RESULTS_BYTES = 512 * 2**20
MAX_CONFIG_BYTES = 4 * 2**20
MAX_LOGO_BYTES = 2 * 2**20
MAX_SECTIONS = 30  # of the owner's own
MAX_SECTION_BYTES = 200 * 2**10  # of one's text
MAX_SECTION_COLUMNS = 12  # of a table in it
MAX_IMAGE_BYTES = 20 * 2**20  # of all their images together
MAX_IMAGE_PIXELS = 25_000_000
MAX_WORD_TEMPLATE_BYTES = 64 * 2**20  # after decompression
MAX_NESTING = 32


def is_too_deep(document: object, allowed: int = MAX_NESTING) -> bool:
    if not isinstance(document, Mapping | list):
        return False
    parts = document.values() if isinstance(document, Mapping) else document
    return allowed == 0 or any(type(part) is not float and is_too_deep(part, allowed - 1) for part in parts)
