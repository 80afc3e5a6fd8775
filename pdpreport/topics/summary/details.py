"""What the report calls itself and the model."""

import email.utils
from datetime import datetime

from pdpreport.base.words import listed, sentences
from pdpreport.results.explanation import Explanation, Prediction
from pdpreport.topics.fit.words import has_own_threshold, measure
from pdpreport.topics.labels import Labels

_DEFAULT_TITLE = "Partial dependence report"
_NOT_A = {
    "ranking": "Only the order of the scores has a meaning.",
    "hazard": "A higher score means an earlier event. It is neither a time nor a probability.",
    "quantile": "A curve averages the rows’ own quantiles, which is not the quantile of all rows.",
}


def report_title(explanation: Explanation) -> str:
    details = explanation.config.report
    return details.title or details.model or _DEFAULT_TITLE


def versioned_title(explanation: Explanation) -> str:
    version = explanation.config.report.version
    return report_title(explanation) + (f", version {version}" if version else "")


def model_name(explanation: Explanation) -> str:
    """The kind of model is always given, since a config outlives the model that it was written for."""
    name, kind = explanation.config.report.model, explanation.prediction.model
    return f"{name} ({kind})" if name and name != kind else kind


def report_date(explanation: Explanation) -> str:
    return (
        explanation.config.report.date
        or datetime.fromisoformat(explanation.record.created).date().isoformat()
    )


def dateline(explanation: Explanation) -> str:
    version, has_title = explanation.config.report.version, report_title(explanation) != _DEFAULT_TITLE
    parts = [has_title and _DEFAULT_TITLE, version and f"Version {version}", report_date(explanation)]
    return " · ".join(part for part in parts if part)


def reviewers(explanation: Explanation) -> list[tuple[str, str]]:
    """Each reviewer's name, and address if one was given."""
    found = []
    for entry in explanation.config.report.reviewers:
        name, bracket, address = entry.rpartition("<")
        address = email.utils.parseaddr(bracket + address)[1] if "@" in address else ""
        found.append((name.strip().strip('"') or address, address) if address else (entry, ""))
    return found


def predicted_sentence(labels: Labels) -> str:
    """Exactly what the curves show."""
    prediction = labels.explanation.prediction
    first, *others = prediction.outputs
    names = [one.name + (f" ({one.label})" if one.name != one.label else "") for one in prediction.outputs]
    gives = f"It gives the {labels.quantity(None if others else 0, on_response_scale=labels.is_relative)}"
    mean = (
        labels.response(first.mean, first.sd / 5)
        if labels.is_relative
        else labels.level(first.mean, first.sd / 5, 0)
    )
    return sentences(
        f"{gives}: {listed(names, 12)}." if others else f"{gives}, {mean} on average.",
        len(prediction.classes) > len(names) > 1 and "Its other classes are not shown.",
        not others
        and prediction.classes
        and first.name != first.label
        and f"The target’s class {first.label} is {first.name}.",
        labels.is_relative and "The curves are relativities: 1.20 is 20% more than at the base.",
        (prediction.scale, prediction.link) == ("link", "logit") and "Zero is a probability of one half.",
        labels.is_logarithmic and "A difference on this scale multiplies the prediction.",
        has_own_threshold(prediction)
        and f"It chooses class {prediction.classes[1]} above its own threshold of "
        f"{measure(prediction.threshold or 0)}.",
        _what_it_is_not(prediction),
    )


def _what_it_is_not(prediction: Prediction) -> str:
    if prediction.quantity in ("score", "outlier score"):
        return "A score is not a probability."
    return _NOT_A.get(str(prediction.task), "") if prediction.quantity == "value" else ""
