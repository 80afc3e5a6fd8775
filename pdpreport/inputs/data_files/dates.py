"""Dates in the usual spellings. Day and month are never told apart by guessing."""

import re

import pandas as pd

from pdpreport.errors import PdpReportError

ISO = "ISO8601"

_DAYS = (
    *("%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y"),
    *("%d.%m.%y", "%d/%m/%y", "%m/%d/%y", "%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%d-%b-%y", "%d%b%Y"),
    *("%b %d, %Y", "%B %d, %Y", "%b %d %Y", "%B %d %Y"),
)
_TIMES = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p")
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_HAS_OFFSET = re.compile(r":\d\d(\.\d+)?\s?(Z|[+-]\d\d(:?\d\d)?)$")


def read_dates(present: pd.Series, stated: str | None) -> tuple[pd.Series, str] | None:
    """The cells as dates, with their format. None means that the column does not hold dates."""
    sample = present.drop_duplicates().iloc[:50]
    if not sample.str.contains(r"\d.*\d\d").mean() > 0.5:
        return None
    readings = {form: _parsed(present, form) for form in _likely_formats(sample, stated)}
    whole = {form: dates for form, dates in readings.items() if dates.notna().all()}
    if readings and not whole:
        invalid = present[min(readings.values(), key=lambda dates: dates.isna().sum()).isna()]
        raise PdpReportError(
            f"Column {present.name!r} holds dates, but row {invalid.index[0]} has {invalid.iloc[0]!r:.60}. "
            "Correct it, or name it in --missing if it stands for a missing value. "
            "If the column is text, name it in --categorical."
        )
    if not whole:
        return None
    (form, dates), *others = whole.items()
    for other_form, other in others:
        ambiguous = present[dates != other]
        if len(ambiguous):
            raise PdpReportError(
                f"Row {ambiguous.index[0]} of column {present.name!r} has {ambiguous.iloc[0]!r}, and no date "
                f"there shows whether the day or the month comes first. Say which with "
                f"--date-format '{form}' or --date-format '{other_form}'."
            )
    return dates, form


def are_written_as(cells: pd.Series, form: str) -> bool:
    """For dates such as 20240131, which would otherwise be numbers."""
    sample = cells[cells != ""].iloc[:1000]
    return len(sample) > 0 and _parsed(sample, form).dt.strftime(form).tolist() == sample.tolist()


def _likely_formats(sample: pd.Series, stated: str | None) -> list[str]:
    def fits(form: str) -> bool:
        return bool(_parsed(sample, form).notna().mean() > 0.5)

    if stated and fits(stated):
        return [stated]
    if sample.str.match(_ISO_DAY.pattern).mean() > 0.5:
        return [ISO] if fits(ISO) else []
    times = _TIMES[1:] if sample.str.contains(":").mean() > 0.5 else _TIMES[:1]
    return [day + time for day in _DAYS for time in times if fits(day + time)]


def _parsed(text: pd.Series, form: str) -> pd.Series:
    cells = text.astype(object)
    # Offsets change with daylight saving, and a column has one time zone.
    offsets = {match[2] for cell in cells.unique() if (match := _HAS_OFFSET.search(cell))}
    try:
        return pd.to_datetime(cells, format=form, errors="coerce", utc=len(offsets) > 1)
    except (ValueError, re.error) as error:
        raise PdpReportError(f"The dates of {text.name!r} cannot be read as {form}. {error}") from None
