"""Numbers and dates as a reader should see them."""

import datetime
import math
from dataclasses import dataclass

from pdpreport.config.config_file import Format
from pdpreport.config.settings import Value
from pdpreport.results.pieces import Kind


def power_below(size: float) -> int:
    """The exponent of the largest power of ten that is no more than `size`."""
    return math.floor(math.log10(size) + 1e-9) if size > 0 else 0


def rounded(number: float, power: int, grouped_from: float = 10_000) -> str:
    """Round to a multiple of 10**power, keeping trailing zeros."""
    number = round(number, -power) + 0.0
    if number and (abs(number) >= 1e12 or (abs(number) < 1e-4 and power < -6)):
        text = f"{number:.{min(max(power_below(abs(number)) - power, 0), 16)}e}".replace("e+", "e")
    elif power < -6 and not number:
        text = "0"
    else:
        text = f"{number:{',' if abs(number) >= grouped_from else ''}.{max(-power, 0)}f}"
    return text.replace("-", "−")


def trimmed(number: float, power: int) -> str:
    """As `rounded`, without the trailing zeros."""
    digits, mark, exponent = rounded(number, power).partition("e")
    return (digits.rstrip("0").rstrip(".") if "." in digits else digits) + mark + exponent


def significant(number: float, digits: int = 3) -> str:
    power = power_below(abs(number)) - digits + 1
    return trimmed(number, min(power, 0) if abs(number) < 1e6 else power)


def percent(share: float, under: str = "under ", over: str = "over ") -> str:
    """Never "0%" for something, and never "100%" for less than everything."""
    if 1e-9 < share < 0.005:
        return f"{under}1%"
    if 0.995 <= share < 1 - 1e-9:
        return f"{over}99%"
    return f"{100 * share:.0f}%".replace("-", "−")


@dataclass(frozen=True)
class Style:
    """How the numbers of one quantity are written."""

    format: Format = "number"
    unit: str = ""

    def figure(self, number: float, power: int, trim: bool = False) -> str:
        """With the sign of a percentage or of a currency, and no other unit."""
        if self.format == "percent":
            return (trimmed if trim else rounded)(100 * number, power + 2) + "%"
        if self.format == "number":
            return (trimmed if trim else rounded)(number, power)
        is_whole = trim and round(number, -power) % 1 == 0
        power = 0 if is_whole and power < 0 else -2 if self.format == "currency" and power == -1 else power
        text = rounded(number, power, grouped_from=1000)
        return f"−{self.sign}{text[1:]}" if text.startswith("−") else self.sign + text

    @property
    def sign(self) -> str:
        return self.unit if self.format == "currency" and self.unit and not self.unit[-1].isalpha() else ""

    def with_unit(self, figure: str) -> str:
        if not self.unit or self.sign or (self.format, self.unit) == ("percent", "%"):
            return figure
        return f"{figure}{'' if self.unit == '%' else ' '}{self.unit}"


def value_text(value: Value, kind: Kind | None, span: float = 0.0, style: Style | None = None) -> str:
    """A feature's value. `span` is the width of its axis, which may call for more digits."""
    if value is None:
        return "missing"
    if kind == "date":
        moment = datetime.datetime.fromisoformat(str(value)).replace(tzinfo=None)
        whole_days = span > 10 or moment.time() == datetime.time()
        return moment.date().isoformat() if whole_days else moment.isoformat(" ", "seconds")
    if isinstance(value, str):
        # Quotes keep apart what would look alike: an empty or padded level, or one called "missing".
        return f'"{value}"' if value != value.strip() or value in ("", "missing") else value
    if isinstance(value, bool):
        return str(value)
    if kind in ("categorical", "ordered"):
        return str(int(value) if float(value).is_integer() else value)
    power = min(power_below(abs(value)) - 2, power_below(span / 50) if span else 99)
    exact = abs(value) < 1e6 or (float(value).is_integer() and abs(value) < 1e12)
    return (style or Style()).figure(value, min(power, 0) if exact else power, trim=True)
