"""What features do together, in words."""

from pdpreport.results.explanation import Explanation
from pdpreport.review.judgements.together import GroupReading, explained_share
from pdpreport.review.wording.numbers import percent
from pdpreport.review.wording.terms import Terms


def group_title(reading: GroupReading) -> str:
    return str(reading.group.name) if reading.cluster is None else f"Cluster {letter(reading.cluster)}"


def letter(index: int) -> str:
    return (letter(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def group_sentence(reading: GroupReading, terms: Terms) -> str:
    if not reading.group.pd:
        return "The data has too few typical combinations of these features to move them together."
    said = f"Moved together, they shift {terms.subject(reading.output)} by {terms.size(reading.joint)}"
    if len(reading.alone) == len(reading.group.members):
        least, most = terms.size(min(reading.alone.values())), terms.size(max(reading.alone.values()))
        said += f"; one at a time, by {least if least == most else f'{least} to {most}'}"
    strong = " So they are strong together, and by comparison each looks weak alone."
    return f"{said}.{strong * reading.strong_together}"


def explained_sentence(explanation: Explanation) -> str:
    share, rows = explained_share(explanation), explanation.method.interaction_rows
    if share is None:
        return f"The predictions do not vary over the {rows:,} rows examined, so there is nothing to explain."
    if share == 1:
        return f"The one-way curves add up to the predictions exactly, on the {rows:,} rows examined."
    incomplete = any(column.read for column in explanation.data.left_out)
    rest = "interactions, and inputs that have no curve here" if incomplete else "interactions"
    if share <= 0:
        return (
            "Added up, the one-way curves do no better than a constant at reproducing the predictions: "
            f"the model lies in {rest}."
        )
    worst = " for the output that they explain least" if len(explanation.prediction.outputs) > 1 else ""
    amount = f"{'about ' * (0.005 <= share < 0.995)}{percent(min(share, 0.999))}"
    return (
        f"Added up, the one-way curves explain {amount} of the variance of the predictions{worst}. "
        f"The rest is due to {rest}."
    )
