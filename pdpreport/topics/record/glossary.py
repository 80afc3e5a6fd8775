"""The terms that a report uses, found in its own text, so that none is missing and none is idle."""

import re
from collections.abc import Mapping
from typing import Any

from pdpreport.base.words import mention, mentions
from pdpreport.render.blocks import Block, Chart, Definition, Glossary, Term, Text, section, walk
from pdpreport.render.linking import rewritten

# A term, the pattern that shows its use, and its meaning.
_TERMS = (
    (
        "ALE",
        "ALE",
        "Accumulated local effects: a curve made by moving each row only a little, so rows stay realistic.",
    ),
    ("Association", "[Aa]ssociation", "How well one input tells another, from 0 (not at all) to 1 (fully)."),
    (
        "AUC",
        "AUC",
        "How often a case with the outcome is ranked above one without. 0.5 is chance, and 1 is perfect.",
    ),
    ("Baseline", "[Bb]aseline", "The earlier model that this one is compared with."),
    ("Brier score", "Brier(?: score)?", "The average squared error of the probabilities. Lower is better."),
    ("Challenger", "[Cc]hallengers?", "Another model, tried on the same rows."),
    (
        "Change of shape",
        "[Cc]hange of shape",
        "The largest gap between two curves, once their averages are lined up.",
    ),
    ("Coverage", "[Cc]overage", "The share of actuals at or below the prediction."),
    (
        "Deviance",
        "[Dd]eviance",
        "An error for counts and amounts: lower is better. For the share explained, higher is.",
    ),
    ("Gini", "Gini", "Ranking power: 0 is chance, and more is better. Of classes, twice the AUC, less 1."),
    (
        "H",
        r"(?<=\()H(?=\))|H statistic",
        "The typical size of what two inputs do together, beyond their own curves.",
    ),
    ("H²", "H²", "The share of two inputs’ joint effect that their own curves do not explain."),
    ("Held out", "[Hh]eld[- ]out", "Rows that the model was not trained on."),
    (
        "Importance",
        "[Ii]mportance",
        "How far an input typically moves the prediction: its curve’s standard deviation.",
    ),
    ("Level shift", "[Ll]evel shift", "How far a whole curve has moved up or down."),
    ("Lift", "[Ll]ift(?= of the| on the)", "The mean actual of the top-scored rows, over that of all."),
    (
        "Log loss",
        "[Ll]og loss",
        "An error of the probabilities that punishes confident mistakes. Lower is better.",
    ),
    ("Log-odds", "[Ll]og-odds", "A probability p written as log(p ÷ (1 − p)). Zero is 50%."),
    ("Link scale", "[Ll]ink scale", "The scale on which the model adds up its effects."),
    (
        "Partial dependence",
        "[Pp]artial dependence",
        "The average prediction with one input set to a value in every row, and all else as it is.",
    ),
    ("Pinball loss", "[Pp]inball(?: loss)?", "The error of a predicted quantile. Lower is better."),
    ("Points", r"(?<=\d\s)points?|(?<=\()points(?=\))", "Percentage points: from 20% to 25% is 5 points."),
    (
        "PSI",
        "PSI|(?:[Pp]opulation )?stability index",
        "Population stability index: how far an input or the score has shifted. Zero is not at all.",
    ),
    ("Quantile", r"(?<=%\s)quantile", "A 90% quantile is the value that 90% of actuals should not exceed."),
    ("R²", "R²", "The share of the variation in the actuals that the model explains. 1 is perfect."),
    ("Rank correlation", "[Rr]ank correlation", "How steadily one number rises with another, from −1 to 1."),
    (
        "Refit",
        "[Rr]efit(?:s|ted)",
        "The model trained again on a random half of the rows, to see which effects come back.",
    ),
    (
        "Relativity",
        "[Rr]elativit(?:y|ies)",
        "The prediction at one value, divided by that at the base value.",
    ),
    (
        "Risk score",
        "[Rr]isk score",
        "A survival model’s output. Higher means that the event is expected sooner.",
    ),
    ("RMSE", "RMSE", "Root mean squared error: the size of a typical miss. Lower is better."),
    (
        "Sampling error",
        "[Ss]ampling error",
        "How far a curve may be off because it averages only some of the rows.",
    ),
    ("Segment", "[Ss]egments?", "The rows that share one value, or one range of values, of a column."),
    (
        "Unlikely rows",
        "[Uu](?:nlikely|nusual) rows",
        "Rows that a curve makes up by changing one input, and that resemble no real row.",
    ),
)
_DEFINITIONS = {
    f"t{number}": Definition(term, meaning, f"term-{number}")
    for number, (term, _, meaning) in enumerate(_TERMS)
}
_USE = re.compile(
    r"(?<!\w)(?:{})(?!\w)".format("|".join(f"(?P<t{number}>{term[1]})" for number, term in enumerate(_TERMS)))
)


def with_glossary(sections: Mapping[str, list[Block]]) -> dict[str, list[Block]]:
    """A term's first use in each section links to the glossary, which follows the methods."""
    used: set[Definition] = set()
    marked = {name: [_with_terms(block, used) for block in blocks] for name, blocks in sections.items()}
    if used:
        definitions = sorted(used, key=lambda definition: definition.term.casefold())
        marked["methods"].append(section("Glossary", "Glossary", Glossary(definitions)))
    return marked


def _with_terms(block: Block, used: set[Definition]) -> Any:
    linked: set[Definition] = set()

    def uses(words: str) -> list[tuple[re.Match[str], Definition]]:
        return [(found, _DEFINITIONS[str(found.lastgroup)]) for found in _USE.finditer(words)]

    def with_links(words: str) -> Text:
        pieces: list[Text] = []
        end = 0
        for found, definition in uses(words):
            if definition not in linked:
                linked.add(definition)
                pieces += [words[end : found.start()], Term(found[0], definition.anchor)]
                end = found.end()
        return [*pieces, words[end:]]

    def rewrite(part: Text) -> Text:
        if not isinstance(part, str):
            return part
        return [mention(words, rank) if rank else with_links(words) for words, rank in mentions(part)]

    marked = rewritten(block, rewrite)
    # Headings and charts hold no links, but their terms are explained too.
    for inner in walk([block]):
        title = inner.title if isinstance(inner, Chart) else getattr(inner, "heading", "")
        used.update(term for words, rank in mentions(title) if not rank for _, term in uses(words))
    used.update(linked)
    return marked
