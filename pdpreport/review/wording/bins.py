"""Bins of real rows, and their misses, in words."""

from collections.abc import Sequence

from pdpreport.base.words import plural
from pdpreport.results.evidence_types import Bin, BinFit
from pdpreport.review.judgements.misses import Miss
from pdpreport.review.wording.fit_sentences import table_name
from pdpreport.review.wording.terms import Terms


def bin_text(name: str, found: Bin | BinFit, terms: Terms) -> str:
    """The end bins take in the tails."""
    if found.role != "range":
        return "any rarer level" if found.role == "other" else terms.amount(name, found.level)
    ranges = [each for each in terms.features[name].bins if each.role == "range"]
    edges = terms.features[name].bins[0].lower, ranges[-1].upper if ranges else None
    if found.lower == edges[0] and found.upper != edges[1]:
        return f"up to {terms.amount(name, found.upper)}"
    if found.upper == edges[1] and found.lower != edges[0]:
        return f"over {terms.amount(name, found.lower)}"
    return f"{terms.value(name, found.lower)} to {terms.amount(name, found.upper)}"


def miss_sentences(misses: Sequence[Miss], terms: Terms) -> str:
    worst = misses[0]
    actual, predicted = worst.bin.actual[worst.output], worst.bin.predicted[worst.output]
    which = f" for {terms.output_name(worst.output)}" * (len(worst.bin.actual) > 1)
    figures = [terms.response(each, abs(actual - predicted)) for each in (predicted, actual)]
    return (
        f"In {plural(len(misses), 'bin')}, the actuals differ from the predictions by more than chance. The "
        f"weightiest is on {table_name(worst.table)}, where {terms.label(worst.feature)} is "
        f"{bin_text(worst.feature, worst.bin, terms)}: predicted {figures[0]}{which}, actual {figures[1]}."
    )
