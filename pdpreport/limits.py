"""Sizes past which input is refused. docs/limits.md states them."""

MAX_TABLE_BYTES = 8 * 2**30  # after decompression
MAX_COLUMNS = 10_000
MAX_GRID_POINTS = 10_000
MAX_PAIR_CELLS = 250_000
MAX_BINS = 1_000
MAX_ICE_LINES = 1_000
MAX_RESULTS_BYTES = 512 * 2**20
MAX_CONFIG_BYTES = 4 * 2**20
MAX_LOGO_BYTES = 2 * 2**20
MAX_NESTING = 32
