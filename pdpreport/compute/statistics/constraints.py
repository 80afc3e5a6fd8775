"""A monotone constraint is a claim, which several libraries' models break. So each is tried, and proved."""

from dataclasses import replace

from pdpreport.compute.evaluation import Evaluation
from pdpreport.compute.plan import SAMPLE_ROWS
from pdpreport.compute.proofs.proving import BUDGET_UNASKED, prove
from pdpreport.compute.statistics.expectation_tests import try_rule
from pdpreport.compute.statistics.features import swept_features
from pdpreport.config.rules import Rule
from pdpreport.results.gate_types import Trial


def compute(run: Evaluation) -> tuple[Trial, ...]:
    rules = (
        Rule(feature.declared, feature.name, 0.0)
        for feature, _ in run.once(swept_features)
        if feature.declared
    )
    # A constraint is about one input, with all others as they are.
    return tuple(_tried(run.alone, rule) for rule in rules)


def _tried(run: Evaluation, rule: Rule) -> Trial:
    column = run.plan.columns[str(rule.feature)]
    trial = try_rule(run, rule, column, run.rows(SAMPLE_ROWS))
    return replace(trial, proof=prove(run, rule, column, trial, BUDGET_UNASKED))
