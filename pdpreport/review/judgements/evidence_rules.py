"""The rules that raise findings from samples, challengers, segments, actuals, refits and regions."""

from collections.abc import Iterator

from pdpreport.results.evidence_types import Band, Leg
from pdpreport.results.verdicts import Severity
from pdpreport.review.judgements.beside import PSI_FAR
from pdpreport.review.judgements.fit import (
    FIT_APART,
    FIT_FALLEN,
    challenger_too_good,
    fit_since_baseline,
    leading_score,
    telling_difference,
    winner,
)
from pdpreport.review.judgements.judged import Flag, Judged

_LEADING = 5


def evidence_flags(judged: Judged) -> Iterator[Flag]:
    for rule in (_compared, _fit, _refits):
        yield from rule(judged)
    if misses := judged.misses:
        yield Flag("actuals-miss", "caution", tuple(dict.fromkeys(each.feature for each in misses)))
    if found := judged.explanation.regions:
        yield Flag(
            "regions",
            "note",
            tuple(sorted((each.feature for each in found), key=lambda name: judged.readings[name].rank)),
        )


def unconfirmed(band: Band) -> list[Leg]:
    return [leg for leg in band.legs if not leg.is_real]


def _compared(judged: Judged) -> Iterator[Flag]:
    segments = []
    for at, each in enumerate(judged.compared):
        kind, names = each.compared.kind, tuple(one.change.feature for one in each.differing)
        for number, notice in enumerate(each.compared.notices):
            if notice.code != "note":
                yield Flag(notice.code, "caution", (), number, of=at)
        if each.moved:
            severity: Severity = "caution" if each.moved[0].psi >= PSI_FAR else "note"
            yield Flag("input-moved", severity, tuple(one.feature for one in each.moved), of=at)
        if names and kind == "segment":
            segments.append(
                (each.differing[0].shape_change, Flag("segment-differs", "caution", names, of=at))
            )
        elif names:
            yield Flag("curve-moved" if kind == "sample" else "challenger-disagrees", "caution", names, of=at)
    yield from (flag for _, flag in sorted(segments, key=lambda each: -each[0])[:1])


def _fit(judged: Judged) -> Iterator[Flag]:
    if (pair := fit_since_baseline(judged.explanation)) and pair[0].value - pair[1].value >= FIT_FALLEN:
        yield Flag("baseline-fit", "caution")
    scores = {
        (at, fit.kind): found.value
        for at, fit in enumerate(judged.explanation.fits)
        if (found := leading_score(fit.metrics))
    }
    for (at, kind), score in scores.items():
        if kind == "sample" and (main := scores.get((0, "main"), score)) - score >= FIT_APART:
            yield Flag("fit-differs", "caution", (), at, (main, score))
    for at, fit in enumerate(judged.explanation.fits):
        differences = (
            telling_difference(fit, table) for table in dict.fromkeys(each.table for each in fit.differences)
        )
        if beaten := [each for each in differences if each and winner(each) == "challenger"]:
            yield Flag("challenger-better", "caution", (), at, (fit.differences.index(beaten[-1]),))
        if perfect := [gap for gap in beaten if challenger_too_good(gap, judged.explanation)]:
            yield Flag("fit-too-good", "caution", (), at, (fit.differences.index(perfect[-1]),))


def _refits(judged: Judged) -> Iterator[Flag]:
    explanation = judged.explanation
    if explanation.uncertainty is None:
        return
    if explanation.settings.data_role not in (None, "train"):
        yield Flag("refits-not-training", "caution")
    bands = {band.feature: band for band in explanation.uncertainty.bands}
    leading = [each.name for each in judged.features[:_LEADING] if not each.quiet and each.name in bands]
    if names := tuple(name for name in leading if unconfirmed(bands[name])):
        yield Flag("turns-unconfirmed", "caution", names)
