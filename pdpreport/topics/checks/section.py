"""The section on the checks."""

from pdpreport.base.words import sentences
from pdpreport.config.config_file import Detail
from pdpreport.render.blocks import Column, Lines, PageLink, Section, Table, Text, section, soft, strong
from pdpreport.results.definitions import TRIAL_VALUES
from pdpreport.topics.checks.lines import badge
from pdpreport.topics.checks.proofs import counterexample_cards, proofs_of
from pdpreport.topics.checks.verdict import headline, place
from pdpreport.topics.checks.words import advice, check_words
from pdpreport.topics.review import Review


def checks_section(review: Review, detail: Detail) -> Section | None:
    said: list[tuple[Text, Text]] = []
    for outcome in review.outcomes:
        words, anchor = check_words(outcome, review.labels), place(outcome, review)
        remedy = f"\n{advice(outcome, review.labels)} " if outcome.blocks_release else " "
        link = PageLink(anchor) if anchor != "checks" else ""
        said.append(
            (
                badge(outcome.status),
                [strong(f"{words.claim}."), f" {words.result} ", soft(words.scope), remedy, link],
            )
        )
    cards = counterexample_cards(review.labels)
    heading = headline(review) if said else "The model breaks a constraint that it declares"
    return section("Checks", heading, said and Lines(said), cards) if said or cards else None


def checks_table(review: Review) -> Table:
    rows: list[list[Text]] = [[badge(check.status), check.claim, check.detail] for check in review.checks]
    return Table([Column("Result"), Column("Check"), Column("Detail")], rows)


def method_notes(review: Review, detail: Detail) -> dict[str, str]:
    return {
        "Expectations": sentences(
            review.explanation.trials
            and f"Each was tried over the feature’s whole range, at up to about {TRIAL_VALUES:,} values. A "
            "breach is the largest move against the rule between any two. A real row is moved to the "
            "values next to its own, and followed further if it goes the wrong way.",
            any(proof.outcome == "proved" for _, proof in proofs_of(review.explanation))
            and "A proof is read from the model’s trees or coefficients, and holds whatever the other "
            "inputs are.",
        )
    }
