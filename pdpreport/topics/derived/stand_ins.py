"""Beside a flat curve: the gap between the column's real groups, and the inputs that tell them apart."""

from pdpreport.base.words import listed, sentences
from pdpreport.topics.labels import Labels


def stand_ins_sentence(name: str, labels: Labels) -> str:
    found = next((found for found in labels.explanation.stand_ins if found.feature == name), None)
    if found is None:
        return ""
    gap = ""
    if found.groups:
        by_output = list(zip(*(group.predicted for group in found.groups), strict=True))
        spans = [max(means) - min(means) for means in by_output]
        output = spans.index(max(spans))
        low, high = (
            f"{labels.response(group.predicted[output], spans[output])} for “{group.name}”"
            for group in (
                pick(found.groups, key=lambda group: group.predicted[output]) for pick in (min, max)
            )
        )
        which = f" for {labels.output_name(output)}" if labels.outputs[1:] else ""
        is_level = spans[output] <= 1e-9 * max(map(abs, by_output[output]))
        gap = f"On real rows the mean prediction{which} is " + (
            "the same in all its groups." if is_level else f"{low} and {high}."
        )
    if not found.inputs:
        return sentences(
            gap,
            found.inputs is not None and "No single input was found to stand in for it.",
        )
    names = listed(f"{labels.mention(one.name)} ({one.association:.2f})" for one in found.inputs)
    return sentences(gap, f"By association from 0 to 1, {names} can stand in for it.")
