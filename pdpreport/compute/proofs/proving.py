"""Prove an expectation for any input, refute it, or say why neither was done."""

import math
import warnings

from pdpreport.base.words import listed
from pdpreport.compute.distributions import Column
from pdpreport.compute.engines.direct.direct_engine import DirectEngine
from pdpreport.compute.engines.direct.direct_model import DirectModel, read_model, why_unreadable
from pdpreport.compute.engines.direct.self_check import check_model
from pdpreport.compute.evaluation import Evaluation
from pdpreport.compute.plan import expected_outputs
from pdpreport.compute.proofs.bounds import Bound, bound_of
from pdpreport.compute.proofs.claims import Claim
from pdpreport.compute.proofs.refuting import refute
from pdpreport.config.rules import Rule
from pdpreport.results.gate_types import Trial
from pdpreport.results.proof_types import Proof

# Operations on boxes, for each search. A million take about a second.
BUDGET, BUDGET_UNASKED = 4_000_000, 1_500_000


def prove(run: Evaluation, rule: Rule, column: Column, trial: Trial, budget: int = BUDGET) -> Proof:
    """`trial` is of the same rule, on the table's rows."""
    problem, predictor = run.problem, run.problem.predictor
    outputs = expected_outputs(problem, rule)
    label = None if outputs[1:] else predictor.shown_labels[outputs[0]]
    if column.name in (predictor.offset, predictor.divisor):
        return Proof("undecided", label, reason="the input is also the model's offset or exposure")
    if followers := run.plan.ties.followers(column.name):
        return Proof(
            "undecided", label, reason=f"other inputs are computed from this one: {listed(followers)}"
        )
    if isinstance(model := run.once(_read), str):
        return Proof("undecided", label, reason=model)
    base = run.plan.columns[column.name].base if run.is_relative else None
    claim = Claim(problem, model, rule, column, base, budget)
    with warnings.catch_warnings(action="ignore"):  # the inputs are made up
        return _decide(run, claim, outputs, label, trial)


def _decide(run: Evaluation, claim: Claim, outputs: list[int], label: str | None, trial: Trial) -> Proof:
    bounds = {output: _bound(claim, output) for output in outputs}
    bound = max(bounds.values(), key=lambda found: found.size)
    # The rows were tried by other means, so they are a check on the proof.
    seen = max(breach.violation for breach in trial.breaches("every row"))
    if seen > bound.size + claim.model.tolerance * float(run.yardstick.max()):
        bound = Bound(
            math.inf, "a row of the table moves further than the trees or coefficients should allow"
        )
    size = bound.size if bound.size < math.inf else None
    if bound.size <= claim.rule.limit:
        return Proof("proved", label, size)
    for output in sorted(outputs, key=lambda output: -bounds[output].size):
        try:
            found = refute(claim, output, run.settings.min_rows, run.prediction.noise[output])
        except Exception:  # the model may refuse a made-up input in any way that it likes
            return Proof("undecided", label, size, reason=bound.doubt or "the model refused a made-up input")
        if found:
            size = None if size is None else max(size, found.step)  # which may differ by rounding
            return Proof("refuted", claim.problem.predictor.shown_labels[output], size, found)
    reason = "a breach could not be ruled out, and the model's own predictions confirmed none"
    return Proof("undecided", label, size, reason=bound.doubt or reason)


def _bound(claim: Claim, output: int) -> Bound:
    try:
        return bound_of(claim, output)
    except Exception as error:  # the steps are read by their attributes, which a release may change
        return Bound(math.inf, f"following this input into the model raised {type(error).__name__}")


def _read(run: Evaluation) -> DirectModel | str:
    """The model's trees or coefficients, checked against its own predictions; or why there are none."""
    problem, engine = run.problem, run.model_engine
    if isinstance(engine, DirectEngine):
        return engine.model
    if (read := problem.predictor.read_trees or problem.predictor.read_linear) is None:
        return "the model has neither trees nor coefficients that can be read"
    try:
        check_model(model := read_model(problem, read()), problem)
    except Exception as error:
        terms = "trees" if problem.predictor.read_trees else "coefficients"
        return f"the model's {terms} cannot be used: {why_unreadable(error)}"
    return model
