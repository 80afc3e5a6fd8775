"""How much features interact, on the scale on which that is judged."""

import numpy as np

from pdpreport.results.definitions import PAIR_FROM
from pdpreport.results.explanation import Explanation, Interaction, OnLinkScale, Pair


def explained_share(explanation: Explanation) -> float | None:
    """The share of the predictions' variance that the one-way curves explain, for the worst output."""
    totals = [total for total in judged_interactions(explanation).total_h2 if total is not None]
    return 1 - max(totals) if totals else None


def strongest_output(interaction: Interaction, explanation: Explanation) -> int:
    return int((np.array(interaction.h) / judged_interactions(explanation).yardstick).round(7).argmax())


def real_pairs(explanation: Explanation) -> list[Pair]:
    """Those drawn that were asked for, or that interact on the scale on which interactions are judged."""
    judged = judged_interactions(explanation)
    strong = [
        one.features for one in judged.strengths if max(np.divide(one.h, judged.yardstick)) >= PAIR_FROM
    ]
    if explanation.settings.pairs is not None:
        return list(explanation.interactions.pairs)
    return [
        pair
        for features in strong
        for pair in (*explanation.interactions.pairs, *judged.pairs)
        if pair.features == features
    ]


def judged_interactions(explanation: Explanation) -> OnLinkScale:
    """On the link scale where the model has one: there, a logistic regression has none."""
    found = explanation.interactions
    return found.on_link_scale or OnLinkScale(
        explanation.prediction.yardstick, found.total_h2, found.strengths
    )
