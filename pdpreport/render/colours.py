"""The charts' colours. They suit colour-blind readers, and no chart tells things apart by colour alone."""

INK, MUTED, GREY, RULE, BAR, GRID = "#1b2733", "#566370", "#6f7b86", "#98a3ad", "#c5ccd3", "#e4e8ec"
BLUE, ORANGE, RED = "#14568c", "#c2570c", "#a8261b"
AMBER, PALE_AMBER = "#8f5400", "#fcf0dc"
SERIES = (BLUE, ORANGE, "#0a8060", "#9b4f96", "#8a6d00", "#2b8cc4")
# Light to dark, so that the order survives printing in grey.
RAMP = ("#e3eef7", "#c4dcee", "#9fc5e2", "#76a9d2", "#4f8bbd", "#2f6da3", "#19507f", "#0c3357")
