"""The run's curves beside each counterpart's."""

from dataclasses import replace

from pdpreport.compute.comparing import Counterpart
from pdpreport.compute.evaluation import Evaluation
from pdpreport.compute.statistics.features import swept_features
from pdpreport.results.explanation import Comparison
from pdpreport.results.pieces import Change


def compute(run: Evaluation) -> Comparison | None:
    return next((each for each in run.once(comparisons) if each.kind == "baseline"), None)


def comparisons(run: Evaluation) -> list[Comparison]:
    plan, count = run.plan, len(run.rows())
    sample = (count, run.settings.seed) if count < len(run.problem.weights) else None
    return [
        replace(
            other.about,
            same_sample=other.sample == sample,
            changes=tuple(
                other.change(plan.columns[feature.name], plan.grids[feature.name].values, at_shared[index])
                for feature, at_shared in run.once(swept_features)
                if feature.name in other.references
            ),
            features_added=tuple(name for name in plan.grids if name not in other.references),
            features_removed=tuple(name for name in other.references if name not in plan.grids),
            whole=_over_whole_range(run, other),
        )
        for index, other in enumerate(plan.counterparts)
    ]


def _over_whole_range(run: Evaluation, other: Counterpart) -> tuple[Change, ...]:
    columns, rows = [run.plan.columns[name] for name in run.plan.grids], run.rows()
    wide = [(column, each) for column in columns if (each := other.whole_range(column)).references]
    grids = [each.common_points(column)[0] for column, each in wide]
    means = run.engine.working_on("changes").means(
        rows.frame, rows.weights, [grid.to_frame() for grid in grids]
    )
    return tuple(
        replace(each.change(column, grid, after), levels_added=(), levels_removed=())
        for (column, each), grid, after in zip(wide, grids, means, strict=True)
    )
