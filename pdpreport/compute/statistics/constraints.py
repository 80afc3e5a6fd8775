"""A monotone constraint is a claim, which several libraries' models break. So each is tried."""

from pdpreport.compute.evaluation import Evaluation
from pdpreport.compute.plan import SAMPLE_ROWS
from pdpreport.compute.statistics.expectation_tests import try_rule
from pdpreport.compute.statistics.features import swept_features
from pdpreport.config.rules import Rule
from pdpreport.results.gate_types import Trial


def compute(run: Evaluation) -> tuple[Trial, ...]:
    return tuple(
        try_rule(
            run,
            Rule(feature.declared, feature.name, 0.0),
            run.plan.columns[feature.name],
            run.rows(SAMPLE_ROWS),
        )
        for feature, _ in run.once(swept_features)
        if feature.declared
    )
