"""Options that settle how a data file is read. Results store them, so that `verify` reads it alike."""

from dataclasses import dataclass

from pdpreport.settings import option


@dataclass(frozen=True)
class Reading:
    sheet: str | None = option(None, "word", "NAME", "Sheet of an Excel workbook.")
    encoding: str | None = option(None, "word", "NAME", "Text encoding, such as cp1252. Default: detected.")
