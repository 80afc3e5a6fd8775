"""Options that settle how a data file is read. Results store them, so that `verify` reads it alike."""

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

from pdpreport.config.settings import option


@dataclass(frozen=True)
class Reading:
    sheet: str | None = option(None, "word", "NAME", "Sheet of an Excel workbook.")
    encoding: str | None = option(None, "word", "NAME", "Text encoding, such as cp1251. Default: detected.")
    separator: str | None = option(None, "word", "CHAR", "Field separator, or tab. Default: detected.")
    header_row: Annotated[int, Meta(ge=0)] | None = option(
        None, "word", "N", "Row of the column names, from 1; 0 if there is none. Default: detected."
    )
    decimal: Literal[".", ","] | None = option(None, "word", "CHAR", "Decimal mark. Default: detected.")
    date_format: str | None = option(None, "word", "FORMAT", "As in %d/%m/%Y. Default: detected.")
    missing: tuple[str, ...] | None = option(
        None, "names", "A,B", "The only texts, besides an empty cell, that mean missing. Default: detected."
    )
