"""Plan a run, evaluate it, and gather every statistic."""

from collections.abc import Sequence
from dataclasses import replace

from pdpreport.base.progress import Progress
from pdpreport.compute.comparing import Counterpart
from pdpreport.compute.derived.settling import with_sources
from pdpreport.compute.evaluation import Evaluation, evaluate
from pdpreport.compute.independence.dependence import survey
from pdpreport.compute.plan import SAMPLE_ROWS, Pins, plan_report
from pdpreport.compute.statistics import (
    affected,
    associations,
    baseline_model,
    binned,
    compared,
    comparison,
    constraints,
    data,
    expectation_tests,
    features,
    fits,
    groups,
    interactions,
    regions,
    scores,
    stand_ins,
    uncertainty,
)
from pdpreport.compute.statistics.ale import ALE_ROWS
from pdpreport.compute.statistics.friedman import INTERACTION_ROWS
from pdpreport.config.config_file import Config
from pdpreport.config.settings import Settings
from pdpreport.inputs.problem import ComparisonInputs, Problem
from pdpreport.results.explanation import Explanation, Method, Record


def explain_problem(
    problem: Problem,
    settings: Settings,
    config: Config,
    record: Record,
    counterparts: Sequence[Counterpart],
    others: ComparisonInputs,
    progress: Progress,
    pins: Pins | None = None,
) -> Explanation:
    progress("Reading the columns", 0, 1)
    earlier = (column for other in counterparts for column in other.about.derived)
    problem, others = with_sources(problem, others, config, earlier)
    plan = plan_report(problem, settings, config, counterparts, others, pins)
    with evaluate(plan, problem, progress) as run:
        if others.baseline_model and not counterparts:
            run = replace(run, plan=replace(plan, counterparts=[baseline_model.counterpart(run, record)]))
        prediction = run.prediction
        # These two first: a sample, a challenger or a refit that fails should do so early.
        all_fits, bands = run.once(fits.compute), uncertainty.compute(run)
        return Explanation(
            config=config,
            # Where the work ran changes no number, and a cluster's address is not for the report's readers.
            settings=replace(settings, jobs=None, scheduler=None),
            record=record,
            prediction=prediction,
            fits=all_fits,
            uncertainty=bands,
            associations=run.once(associations.compute),
            features=features.compute(run),
            groups=groups.compute(run),
            interactions=interactions.compute(run),
            trials=expectation_tests.compute(run),
            constraints=constraints.compute(run),
            regions=regions.compute(run),
            comparison=baseline_model.with_its_fit(run, comparison.compute(run)),
            earlier=tuple(run.once(comparison.comparisons)[:-1]),
            compared=run.once(compared.compute),
            scores=scores.compute(run),
            score_stability=scores.stability(run),
            affected=affected.compute(run),
            baseline_model=baseline_model.compute(run),
            actuals=binned.actuals(run),
            data=data.compute(run),
            derived=plan.ties.derived,
            stand_ins=stand_ins.compute(run),
            method=_method(run),  # last, since it notes what the engine left to `predict`
        )


def _method(run: Evaluation) -> Method:
    engine = run.engine
    return Method(
        engine=run.engine_name,
        engine_note=engine.note,
        pd_rows=len(run.rows()),
        spread_rows=len(run.rows(SAMPLE_ROWS)),
        ale_rows=len(run.rows(ALE_ROWS)),
        dependence_rows=len(run.once(survey).rows),
        interaction_rows=len(run.rows(INTERACTION_ROWS)),
        fallbacks=tuple(dict.fromkeys(engine.fallbacks)),
    )
