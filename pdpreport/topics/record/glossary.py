"""The labels that a report uses, found in its own text, so that none is missing and none is idle."""

import re

from pdpreport.render.blocks import Box, Paragraph, box, plain_text, texts_in
from pdpreport.render.document.parts import section, strong
from pdpreport.results.definitions import REAL_ROWS_BEYOND
from pdpreport.topics.numbers import percent

# A term, the pattern that shows its use, and its meaning.
_TERMS = (
    (
        "ALE",
        r"\bALE\b",
        "Accumulated local effects (Apley and Zhu 2020): a curve from small moves of the rows that lie at "
        "each value.",
    ),
    (
        "Association",
        r"(?i)association",
        "Cramér’s V: from 0 to 1, how well one feature tells another, in any pattern.",
    ),
    (
        "AUC",
        r"\bAUC\b",
        "The chance that a row of the class scores above a row outside it. Guessing gives 0.5.",
    ),
    ("Baseline", r"(?i)the baseline", "An earlier report, whose stored curves stand for the earlier model."),
    ("Brier score", r"Brier", "The mean squared error of the probabilities. Less is better."),
    ("Challenger", r"Challenger", "Another model, tried on the same rows."),
    (
        "Change of shape",
        r"(?i)change of shape|in shape",
        "The largest gap between two curves once their level shift is taken off.",
    ),
    ("Cluster", r"(?i)cluster", "Features that vary together."),
    (
        "Coverage",
        r"Coverage",
        "The share of actuals at or below the prediction. A 90% quantile should cover 0.9.",
    ),
    (
        "Dependence",
        r"Dependence|(High|Moderate|Low) dependence",
        "How far a feature varies with others, its partners, rated by the share of unlikely rows.",
    ),
    (
        "Deviance",
        r"(?i)deviance",
        "An error for counts and amounts, of which less is better. The share explained is against a "
        "constant.",
    ),
    ("Feature, level", r"(?i)feature", "A column that the model reads, and one value of a category."),
    ("Gini", r"Gini", "Twice the AUC, less 1."),
    ("H", r"\(H\)|H stat", "The typical size of what a pair does beyond the sum of its two curves."),
    (
        "H²",
        r"H²",
        "The square of H over the variance of the pair’s joint curve. It is large for weak features too.",
    ),
    (
        "Importance",
        r"(?i)importance",
        "The standard deviation of a feature’s curve over the feature’s own values.",
    ),
    ("Level shift", r"(?i)level shift|in level", "The gap between two curves’ means over the data."),
    (
        "Log loss",
        r"(?i)log loss",
        "An error of the probabilities that weighs confident mistakes heavily. Less is better.",
    ),
    (
        "Log-odds, link",
        r"log-odds|link scale",
        "The scale on which a model adds its effects up: log(p ÷ (1 − p)) for a probability p.",
    ),
    (
        "Partial dependence",
        r"(?i)partial dependence",
        "The average prediction with one feature set to the same value in every row: a one-way curve.",
    ),
    (
        "Pinball loss",
        r"(?i)pinball",
        "The error of a quantile, which weighs misses above and below it unequally. Less is better. "
        "The share explained is against a constant.",
    ),
    ("Points", r"\d points?\b|\(points\)", "Percentage points: from 20% to 25% is 5 points."),
    (
        "PSI",
        r"PSI|stability index",
        "Population stability index: how far a feature’s distribution has moved. Zero is not at all.",
    ),
    ("Quantile", r"% quantile", "The value that the actual should stay at or below in that share of cases."),
    ("R²", r"R²", "The share of the actuals’ variance that the predictions explain."),
    ("Rank correlation", r"rank correlation", "From −1 to 1, how steadily one number rises with another."),
    ("Refit", r"Refit|refits (do|confirm)", "The same learner, fitted again on a random half of the rows."),
    ("Relativity", r"(?i)relativit", "The ratio of the prediction at one value to that at a base."),
    ("Risk score", r"(?i)risk score", "A survival model’s measure of how soon the event is to be expected."),
    ("RMSE", r"RMSE", "Root mean squared error, in the target’s unit. Less is better."),
    (
        "Sampling error",
        r"(?i)sampling error",
        "The standard error of a curve that averages only a sample of the rows.",
    ),
    ("Segment", r"Segment", "The rows that have one level, or one quartile, of a column."),
    (
        "Unlikely rows",
        r"(?i)unlikely|no real row",
        f"Changed rows that lie further from every real row than {percent(1 - REAL_ROWS_BEYOND)} of real "
        "rows do. A curve’s share counts each value by how common it is.",
    ),
)


def glossary(document: Box) -> Box:
    text = "\n".join(map(plain_text, texts_in(document)))
    entries = [
        Paragraph([strong(f"{term}."), " ", meaning])
        for term, pattern, meaning in _TERMS
        if re.search(pattern, text)
    ]
    half = -(-len(entries) // 2)
    return section(
        "Glossary", box("pair", box("", entries[:half]), box("", entries[half:])), style="glossary whole"
    )
