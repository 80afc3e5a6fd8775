"""What was proved for any input, and the made-up inputs that refute a claim."""

from pdpreport.base.words import plural, sentences
from pdpreport.config.settings import Value
from pdpreport.render.blocks import Card, Note, Text, card, number_table
from pdpreport.results.explanation import Explanation
from pdpreport.results.gate_types import Trial
from pdpreport.results.proof_types import Counterexample, Proof
from pdpreport.topics.checks.outcome import VERBS, size_beside, telling_digits
from pdpreport.topics.labels import Labels
from pdpreport.topics.numbers import power_below, value_text

_MOST_SHOWN = 30  # of the values that two inputs share


def proofs_of(explanation: Explanation) -> list[tuple[Trial, Proof]]:
    """Of the config's checks, the baselines' and the model's constraints. The same claim comes once."""
    dropped = [old.trial for baseline in explanation.comparisons for old in baseline.dropped if old.trial]
    found: dict[object, tuple[Trial, Proof]] = {}
    for trial in (*explanation.trials, *dropped, *explanation.constraints):
        if proof := trial.proof:
            key = trial.feature, trial.expect, trial.tolerance, proof.output, proof.outcome
            found.setdefault(key, (trial, proof))
    return list(found.values())


def proof_sentence(trial: Trial, labels: Labels) -> str:
    proof, verb = trial.proof, VERBS[trial.expect]
    if proof is None or proof.outcome == "undecided":
        return ""
    if (found := proof.counterexample) is None:
        return f"Proved: it never {verb}s{' by more than that' if proof.bound else ''}."
    start, end = (_exactly(trial.feature, value, labels, "“”") for value in (found.start, found.end))
    end = end if found.end is None else labels.style_of(trial.feature).with_unit(end)
    output = labels.outputs.index(str(proof.output))
    which = f" for {labels.output_name(output)}" if labels.outputs[1:] else ""
    size = size_beside(found.step, trial.tolerance, labels)
    return f"For a made-up input it {verb}s by {size}{which}, between {start} and {end}."


def counterexample_cards(labels: Labels) -> list[Card]:
    return [
        _card(trial, proof, proof.counterexample, labels)
        for trial, proof in proofs_of(labels.explanation)
        if proof.counterexample
    ]


def _card(trial: Trial, proof: Proof, found: Counterexample, labels: Labels) -> Card:
    name, output = trial.feature, labels.outputs.index(str(proof.output))
    power = power_below(found.step) - telling_digits(found.step, trial.tolerance) + 1
    predictions = (labels.to_power(at, power) for at in (found.before, found.after))
    rows: list[list[Text]] = [
        [labels.axis_label(name), _exactly(name, found.start, labels), _exactly(name, found.end, labels)],
        [labels.quantity(output), *predictions],
    ]
    return card(
        f"Two made-up inputs show that the model is not {trial.expect} in {labels.name(name)}",
        number_table(["Input", "First", "Second"], rows),
        Note(sentences("The predictions are the model’s own.", _shared(found, labels))),
    )


def _shared(found: Counterexample, labels: Labels) -> str:
    if found.others is None:
        return "The values that both share are withheld, since they happen to be those of a real row."
    shown = [f"{labels.name(name)} {_exactly(name, value, labels, '“”')}" for name, value in found.others]
    rest = (
        shown[_MOST_SHOWN:] and f"; and {plural(len(shown) - _MOST_SHOWN, 'value')} more in the proofs table"
    )
    return f"Both have: {'; '.join(shown[:_MOST_SHOWN])}{rest or ''}." if shown else ""


def _exactly(name: str, value: Value, labels: Labels, quotes: str = "") -> str:
    """Unrounded, since a last digit may put it on the other side of a threshold."""
    kind = labels.features[name].kind if name in labels.features else None
    if isinstance(value, int | float) and not isinstance(value, bool):
        return repr(value).removesuffix(".0").replace("-", "−")
    text = value_text(value, kind)
    return f"{quotes[:1]}{text}{quotes[1:]}" if text == value and kind != "date" else text
