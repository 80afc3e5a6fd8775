"""Every table as a sheet, after one that explains them. Text never turns into a formula."""

import io
import json
import math
from collections.abc import Callable, Mapping
from datetime import datetime
from functools import cache
from typing import Any

import pandas as pd
import xlsxwriter

from pdpreport.base.words import one_line, printable, sentences
from pdpreport.errors import PdpReportError
from pdpreport.render.publication import Publication
from pdpreport.topics.checks.words import checks_sentence
from pdpreport.topics.labels import Labels
from pdpreport.topics.numbers import Style, power_below
from pdpreport.topics.review import Review
from pdpreport.topics.summary.details import predicted_sentence, versioned_title
from pdpreport.topics.tidy import TidyTable, tidy_tables

# Any other table follows these.
_SHEETS = (
    *("rating", "features", "findings", "checks", "changes", "pd", "spread", "binned", "ale", "groups"),
    *("interactions", "pairs", "link_interactions", "regions", "fit", "fit_differences", "actuals"),
    *("compared", "shifts", "stability", "uncertainty"),
    *("calibration", "other_calibration", "lift", "score_stability", "row_changes", "decisions", "affected"),
)
_SHEET_ROWS = 1_048_576
_CELL_LETTERS = 32_767
_DIGITS = 15
# Excel counts a 29 February 1900 that never was, so programs disagree on the days before it.
_FIRST_MONTH, _LAST_MONTH = (1900, 3), (9999, 12)
_WIDEST = 70
_FORMATS = {"share": "0.0%", "ratio": "0.000", "count": "#,##0", "weight": "#,##0.00", "plain": "General"}
_HEAD = {"bold": True, "bottom": 1, "bg_color": "#E3EEF7"}
Formats = Callable[..., Any]


def write(publication: Publication) -> bytes:
    review, file = publication.review, io.BytesIO()
    tables = tidy_tables()
    names = dict.fromkeys([*_SHEETS, *tables])
    frames = {name: tables[name].frame(tables[name].rows(review)) for name in names}
    for name, frame in frames.items():
        if len(frame) >= _SHEET_ROWS:
            raise PdpReportError(f"The {name} table has more rows than a sheet holds. Write .json or .csv.")
    with xlsxwriter.Workbook(file, {"in_memory": True, "remove_timezone": True}) as book:
        book.set_properties({"created": datetime.fromisoformat(review.explanation.record.created)})
        formats = cache(lambda **style: book.add_format({"valign": "top", **style}))
        _write_guide(book.add_worksheet("about"), frames, review, formats)
        for name, frame in frames.items():
            _write_table(book.add_worksheet(name), tables[name], frame, review.labels, formats)
    return file.getvalue()


def _write_guide(sheet: Any, frames: Mapping[str, pd.DataFrame], review: Review, formats: Formats) -> None:
    explanation, tables = review.explanation, tidy_tables()
    opening = [
        versioned_title(explanation),
        f"Predicts: {predicted_sentence(review.labels)}",
        checks_sentence(review.checks),
    ]
    for row, text in enumerate(opening):
        sheet.write_string(row, 0, one_line(text), formats(bold=not row, font_size=11 if row else 14))
    lines = []
    for name, frame in frames.items():
        lines.append(
            (name, "", sentences(tables[name].about, frame.empty and "It has no rows in this report."))
        )
        lines += [(name, column, meaning) for column, (_, meaning) in tables[name].columns.items()]
    first = len(opening) + 1
    sheet.write_row(first, 0, ("sheet", "column", "what it holds"), formats(**_HEAD))
    for row, line in enumerate(lines, start=first + 1):
        for at, text in enumerate(line):
            sheet.write_string(row, at, text, formats(bold=not line[1], top=not line[1], text_wrap=True))
        if not line[1]:
            sheet.write_url(
                row,
                0,
                f"internal:'{line[0]}'!A1",
                formats(bold=True, top=True, font_color="#14568C"),
                line[0],
            )
    sheet.set_column(0, 1, 18)
    sheet.set_column(2, 2, 100)
    sheet.freeze_panes(first + 1, 0)
    sheet.autofilter(first, 0, first + len(lines), 2)


def _write_table(sheet: Any, table: TidyTable, frame: pd.DataFrame, labels: Labels, formats: Formats) -> None:
    sheet.write_row(0, 0, frame.columns, formats(**_HEAD))
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(frame), len(frame.columns) - 1)
    for at, column in enumerate(frame):
        cells, unit = frame[column].tolist(), table.columns[column][0]
        owners = (
            frame[column.replace("value", "feature") if "value" in column else "feature"].tolist()
            if unit == "value"
            else cells
        )
        longest = max((len(cell) for cell in cells if isinstance(cell, str)), default=0)
        sheet.set_column(
            at, at, min(max(longest + 2, len(column) + 4, 17 if unit == "value" else 13), _WIDEST)
        )
        usual = _FORMATS.get(unit) or _of_predictions(labels, is_curve=unit == "curve")
        for row, (cell, owner) in enumerate(zip(cells, owners, strict=True), start=1):
            if (text := _as_text(cell)) is not None:
                sheet.write_string(row, at, text, formats(text_wrap=longest > _WIDEST))
            elif not pd.isna(cell):
                sheet.write(
                    row,
                    at,
                    cell,
                    formats(num_format=_of_value(cell, owner, labels) if unit == "value" else usual),
                )


def _as_text(cell: Any) -> str | None:
    """Text, and the values that Excel would refuse or change. None for all others."""
    if isinstance(cell, dict):
        cell = json.dumps(cell, ensure_ascii=False, default=str)
    if isinstance(cell, str):
        text = printable(cell)
        return text if len(text) <= _CELL_LETTERS else text[: _CELL_LETTERS - 1] + "…"
    if isinstance(cell, pd.Timestamp):
        is_held = _FIRST_MONTH <= (cell.year, cell.month) <= _LAST_MONTH
        return None if is_held else str(cell.tz_localize(None)).removesuffix(" 00:00:00")
    is_too_long = type(cell) is int and abs(cell) >= 10**_DIGITS
    return str(cell) if is_too_long or (isinstance(cell, float) and math.isinf(cell)) else None


def _of_predictions(labels: Labels, is_curve: bool) -> str:
    prediction = labels.explanation.prediction
    spread = min(
        prediction.yardstick
        if is_curve or prediction.scale == "response"
        else [abs(output.mean) for output in prediction.outputs]
    )
    return _number_format(labels.style if is_curve else labels.response_style, power_below(spread) - 2)


def _of_value(cell: Any, feature: str, labels: Labels) -> str:
    if isinstance(cell, pd.Timestamp):
        return "yyyy-mm-dd" if cell == cell.normalize() else "yyyy-mm-dd hh:mm"
    found, style = labels.features.get(feature), labels.style_of(feature)
    if not found or found.kind != "numeric" or found.is_aside(cell):
        return "General"
    return _number_format(
        style,
        None if style.format == "number" else 0 if not cell % 1 else min(power_below(abs(cell)) - 2, -2),
    )


def _number_format(style: Style, power: int | None) -> str:
    """As a spreadsheet spells it. `power` is that of the last digit; without one, all are shown."""

    def literal(text: str) -> str:
        return "".join(f"\\{letter}" for letter in printable(text)[:30])

    is_percent = style.format == "percent"
    places = min(max(-(power or 0) - (2 if is_percent else 0), 0), 20)
    whole = "0" if style.format in ("number", "percent") else "#,##0"
    digits = f"{whole}.{'0' * places}".rstrip(".") + ("%" if is_percent else "")
    return literal(style.sign) + ("General" if power is None else digits) + literal(style.with_unit(""))
