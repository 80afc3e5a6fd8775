"""Amounts as spreadsheets save them: with a currency, with accounting's signs, and with a dash for zero."""

import re
import unicodedata
from dataclasses import dataclass

import pandas as pd

from pdpreport.errors import PdpReportError
from pdpreport.inputs.data_files.numerals import Decimals

DASHES = ("-", "–", "—")

_SIGNS = "".join(sign for sign in map(chr, range(0x20D0)) if unicodedata.category(sign) == "Sc")
# Named one by one, since any three letters before a number are more often a product's code.
_CODES = (
    "AED|ARS|AUD|BDT|BGN|BRL|CAD|CHF|CLP|CNY|COP|CZK|DKK|EGP|EUR|GBP|GHS|HKD|HUF|IDR|ILS|INR|ISK|JPY|KES|KRW|"
    "KWD|KZT|LKR|MAD|MXN|MYR|NGN|NOK|NZD|PEN|PHP|PKR|PLN|QAR|RMB|RON|RSD|RUB|SAR|SEK|SGD|THB|TRY|TWD|UAH|USD|"
    r"VND|ZAR|S?Fr\.|[Kk]r\.?|Rs\.?|Rp|RM|Ft|Kč|TL|lei|zł|руб\.?|грн|лв\.?|円|元"  # noqa: RUF001
)
_CURRENCY = rf"[A-Z]{{0,3}}[{_SIGNS}](?: ?[A-Z]{{2,3}})?|{_CODES}|R(?= )"
_FIGURE = r"[.,]?\d(?:[\d.,'’ ]*\d)?"
_AMOUNT = re.compile(
    rf"(?P<before>[(+ -]*)(?P<first>{_CURRENCY})?(?P<inside>[(+ -]*)"
    rf"(?:(?P<figure>{_FIGURE})(?:[.,]-+)?|-)"  # 1200,- is a whole amount
    rf"(?P<closing>[) -]*)(?P<last>{_CURRENCY})?(?P<after>[) -]*)"
)
_AS_HYPHEN = str.maketrans("−–—", "---")
_SIGN_OF = {"": "", "+": "", "-": "-", "()": "-"}


@dataclass(frozen=True)
class Amount:
    number: str  # with its sign in front, and its marks as they were written
    currency: str
    is_bracketed: bool


def amount_in(cell: str) -> Amount | None:
    """A plain number is an amount too. A dash is one only beside a currency."""
    text = unicodedata.normalize("NFKC", cell).strip().translate(_AS_HYPHEN)
    if len(text) > 60 or not (parts := _AMOUNT.fullmatch(text)):
        return None
    currency = parts["first"] or parts["last"] or ""
    signs = "".join(parts.group("before", "inside", "closing", "after")).replace(" ", "")
    if signs not in _SIGN_OF or (parts["first"] and parts["last"]) or not (currency or parts["figure"]):
        return None
    return Amount(_SIGN_OF[signs] + (parts["figure"] or "0"), currency, signs == "()")


def amounts_in(cells: pd.Series) -> dict[str, Amount]:
    """The cells that are more than a plain number. None are sought in a column that starts as words."""
    distinct = cells.dropna().unique()
    if not any(map(amount_in, distinct[:50])):
        return {}
    decorated = pd.Series(distinct)[~pd.Series(distinct).str.fullmatch(r"[+-]?[\d.,' ]*\d")]
    return {cell: amount for cell in decorated.tolist() if (amount := amount_in(cell))}


def as_numerals(cells: pd.Series, amounts: dict[str, Amount]) -> pd.Series:
    if not amounts:
        return cells
    numbers = {cell: amount.number for cell, amount in amounts.items()}
    return cells.map(numbers).fillna(cells).astype(cells.dtype)


def currency_of(cells: pd.Series, amounts: dict[str, Amount]) -> str | None:
    examples = {amount.currency: cell for cell, amount in reversed(amounts.items()) if amount.currency}
    if len(examples) > 1:
        rows = cells[cells.isin(list(examples.values()))].drop_duplicates()
        raise PdpReportError(
            f"Column {cells.name!r} mixes currencies: row {rows.index[0]} has {rows.iloc[0]!r} and row "
            f"{rows.index[1]} has {rows.iloc[1]!r}. Convert the amounts to the model's currency or, if the "
            "column is text, name it in --categorical."
        )
    return next(iter(examples), None)


def marks_of(numerals: pd.Series, currency: str | None, decimals: Decimals) -> Decimals:
    """Money is saved with a fixed number of places, which can settle what 1,200 or 1.200 means."""
    if currency is None or decimals.stated:
        return decimals
    marked = numerals[numerals.str.contains("[.,]")]
    for grouping, settled in ((",", Decimals(".", stated=True)), (".", Decimals(",", stated=True))):
        if len(marked) and marked.str.fullmatch(rf"-?[1-9]\d{{0,2}}([{grouping}]\d{{3}})+").all():
            has_whole_amounts = (~numerals.str.contains("[.,]") & (numerals != "0")).any()
            is_custom = grouping == "," and currency in ("$", "US$", "USD", "£", "GBP", "¥", "₹")
            if has_whole_amounts or (is_custom and decimals.mark != ","):
                return settled
    return decimals


def dash_is_zero(cells: pd.Series, numerals: pd.Series, amounts: dict[str, Amount]) -> bool:
    """Of a dash that stands alone. `cells` keep their padding, and `numerals` are the column's numbers."""
    dashes = cells[cells.str.strip().isin(DASHES)]
    if dashes.empty or numerals.empty or numerals.str.fullmatch("-?[0.,]+").any():
        return False
    # Accounting formats pad the dash to where the units stand, and other cells by one space at most.
    is_padded = dashes.str.endswith(" ").all() and not cells.str.contains(r"\d  +$").any()
    has_places = dashes.str.endswith("   ").all()
    has_thousands = not amounts and numerals.str.contains(r"\d,\d{3}$").any()
    is_bracketed = any(amount.is_bracketed for amount in amounts.values())
    if is_bracketed or (is_padded and (has_places or has_thousands)):
        return True
    if amounts:
        raise PdpReportError(
            f"Row {dashes.index[0]} of column {cells.name!r} has a dash among amounts, which may mean zero "
            f"or a missing value. Write 0 for zero, or add --missing={dashes.iloc[0].strip()}"
        )
    return False
