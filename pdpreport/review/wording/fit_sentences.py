"""How well the model fits, in words."""

from pdpreport.results.explanation import Metric, Skill
from pdpreport.review.judgements.fit import NEARLY_PERFECT
from pdpreport.review.wording.numbers import rounded, significant
from pdpreport.review.wording.terms import Terms


def implausible_sentences(skill: Skill, terms: Terms) -> str:
    prediction = terms.explanation.prediction
    output = terms.output_name([each.label for each in prediction.outputs].index(skill.output))
    which = f" for {output}" * (len(prediction.outputs) > 1)
    if skill.loss == "misordered pairs":
        return (
            f"The model ranks these rows worse than chance{which}: its AUC is "
            f"{rounded(1 - skill.model, -2)}, "
            "and guessing gives 0.5. Check that the target's classes are the right way round."
        )
    return (
        f"The model does worse than a constant on these rows{which}: its mean {skill.loss} is "
        f"{significant(skill.model / (skill.constant or 1))} times that of the mean actual. "
        "Check the target, its unit, and any offset or exposure."
    )


def too_good_sentences(metric: Metric) -> str:
    score = "1" if metric.value >= 1 - 1e-12 else f"{NEARLY_PERFECT} or more"
    return (
        f"The fit is nearly perfect, with {'an AUC' if metric.name == 'auc' else 'an R²'} of {score}. "
        "The model may have learned these very rows by heart, or a feature may give the target away. "
        "Check the fit on rows that it has not seen."
    )
