"""One plan on one model and one table: what all statistics share."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pdpreport.base.arrays import Floats
from pdpreport.base.progress import Progress, silent
from pdpreport.compute import weighted
from pdpreport.compute.derived.ties import Ties
from pdpreport.compute.distributions import plain
from pdpreport.compute.engines.choosing import open_engine, open_predict_engine
from pdpreport.compute.engines.following import FollowingEngine
from pdpreport.compute.engines.predict_engine import PredictEngine, predict_unchanged
from pdpreport.compute.engines.relative import RelativeEngine
from pdpreport.compute.engines.sweep import Engine
from pdpreport.compute.outliers import outlier_positions, sd_without
from pdpreport.compute.plan import SAMPLE_ROWS, Plan, Rows
from pdpreport.config.settings import Settings
from pdpreport.errors import PdpReportError
from pdpreport.inputs.problem import Problem
from pdpreport.results.derived import differ_by_row
from pdpreport.results.explanation import EngineUsed, Output, Prediction
from pdpreport.results.pieces import Curve

T = TypeVar("T")
BY_ROW_ROWS = 5_000


@dataclass(frozen=True)
class Evaluation:
    plan: Plan
    problem: Problem
    model_engine: Engine  # which sets just the columns that it is told to
    progress: Progress
    stack: ExitStack  # of what stays open until the evaluation ends
    _done: dict[object, Any] = field(default_factory=dict)

    @property
    def settings(self) -> Settings:
        return self.plan.settings

    def once(self, compute: Callable[["Evaluation"], T]) -> T:
        """Lets one statistic build on another without computing it again."""
        if compute not in self._done:
            self._done[compute] = compute(self)
        result: T = self._done[compute]
        return result

    def rows(self, most: float = math.inf) -> Rows:
        """The rows over which partial dependence is averaged, or a sample of them."""
        problem, asked = self.problem, self.settings.rows
        enough = math.inf
        if self.model_engine.name == "predict":
            enough = SAMPLE_ROWS
        elif differ_by_row(self.plan.ties.derived):  # which only the model's own predict can follow
            enough = BY_ROW_ROWS
        # A flat curve is its rows' mean prediction, so those of a few others would follow from the total.
        is_sampled = asked == "auto" and len(problem.weights) >= enough + self.settings.min_rows
        count = min(most, asked if isinstance(asked, int) else enough if is_sampled else math.inf)
        if count >= len(problem.weights):
            return Rows(problem.frame, problem.weights)
        if count not in self._done:
            chosen = np.sort(self.plan.order(problem)[: int(count)])
            self._done[count] = Rows(
                problem.frame.take(chosen).reset_index(drop=True), problem.weights[chosen]
            )
        rows: Rows = self._done[count]
        return rows

    def part_of_rows(self, chosen: NDArray[np.bool_], fewest: int) -> Rows:
        """The averaged rows among those chosen, made up to `fewest` with others that are chosen."""
        order = self.plan.order(self.problem)
        count = max(int(chosen[order[: len(self.rows())]].sum()), fewest)
        taken = np.sort(order[chosen[order]][:count])
        return Rows(self.problem.frame.take(taken).reset_index(drop=True), self.problem.weights[taken])

    def predict(self, frame: pd.DataFrame) -> Floats:
        """(rows, shown outputs) for these rows as they are, on the curves' scale."""
        return self._predictions if frame is self.problem.frame else self._predict(frame)

    def _predict(self, frame: pd.DataFrame) -> Floats:
        return predict_unchanged(self.problem.predictor.predict, frame, self.problem.predictor.batch_rows)

    @cached_property
    def _predictions(self) -> Floats:
        is_response = self.problem.predictor.scale != "link"
        return self.shown_response if is_response else self._predict(self.problem.frame)

    def flat_level(self, rows: Rows) -> Floats:
        """Where the curve of an input that the model does not read would lie."""
        level = weighted.mean(self.predict(rows.frame), rows.weights)
        return np.ones_like(level) if self.is_relative else level

    def means(self, rows: Rows, grids: Mapping[str, pd.Series], statistic: str) -> dict[str, Floats]:
        """Of these rows by themselves: a relativity is to their own mean at the base."""
        means = self._plain_means(rows, grids, statistic)
        bases = self._at_bases(rows, grids) if self.is_relative else dict.fromkeys(grids, np.ones(1))
        return {name: curve / bases[name] for name, curve in means.items()}

    def _plain_means(self, rows: Rows, grids: Mapping[str, pd.Series], statistic: str) -> dict[str, Floats]:
        frames = [grid.to_frame() for grid in grids.values()]
        means = self.plain_engine.working_on(statistic).means(rows.frame, rows.weights, frames)
        return dict(zip(grids, means, strict=True))

    @property
    def is_steady(self) -> bool:
        return not any(notice.code == "unsteady-model" for notice in self.problem.notices)

    @cached_property
    def plain_engine(self) -> Engine:
        """It lets derived columns follow, and knows nothing of relativities."""
        ties = self.plan.ties
        return (
            FollowingEngine(self.model_engine, lambda: self._predicting, ties)
            if ties.ties
            else self.model_engine
        )

    @cached_property
    def _predicting(self) -> PredictEngine:
        if isinstance(self.model_engine, PredictEngine):
            return self.model_engine
        return self.stack.enter_context(open_predict_engine(self.problem, self.settings))

    def under(self, ties: Ties, rows: int | None = None) -> "Evaluation":
        """The same model with other columns following, and on the same rows unless told how many."""
        if ties.derived == self.plan.ties.derived and rows is None:
            return self
        settings = replace(self.settings, rows=rows or len(self.rows()))
        return replace(self, plan=replace(self.plan, ties=ties, settings=settings), _done={})

    @cached_property
    def alone(self) -> "Evaluation":
        """With none following: plain partial dependence."""
        return self.under(Ties())

    @property
    def is_relative(self) -> bool:
        return self.settings.scale == "relativity"

    @cached_property
    def engine(self) -> Engine:
        """On the curves' scale. A relativity of several features at once is to the mean prediction."""
        if not self.is_relative:
            return self.plain_engine
        bases = self._at_bases(self.rows(), self.plan.swept)
        return RelativeEngine(
            self.plain_engine, lambda grid: self.unit if grid.shape[1] > 1 else bases[grid.columns[0]]
        )

    @property
    def unit(self) -> Floats:
        """The prediction that counts as 1 where no base applies."""
        return (
            np.array([output.mean for output in self.prediction.outputs]) if self.is_relative else np.ones(1)
        )

    def _at_bases(self, rows: Rows, names: Iterable[str]) -> dict[str, Floats]:
        bases = {name: self.plan.columns[name].base for name in names}
        rounding = 1e-9 * np.abs(self.predict(rows.frame[:100])).max(axis=0)
        found = {name: mean[0] for name, mean in self._plain_means(rows, bases, "bases").items()}
        for name, mean in found.items():
            if (mean <= rounding).any():
                raise PdpReportError(
                    f"The average prediction is {'negative' if (mean < -rounding).any() else 'zero'} where "
                    f"{name!r} is "
                    f"{plain(bases[name])[0]!r}, so that cannot be the base of a relativity. "
                    'Give it another base, or use scale="response".'
                )
        return found

    def of_another(
        self, problem: Problem, ties: Ties | None = None, **settings: Any
    ) -> AbstractContextManager["Evaluation"]:
        """The same plan on another model or other rows, by whichever engine suits them."""
        plan = replace(
            self.plan, settings=for_another(self.settings, **settings), ties=ties or self.plan.ties
        )
        return evaluate(plan, problem)

    @cached_property
    def on_link_scale(self) -> "Evaluation | None":
        """Where effects that add up on the model's link would seem to interact on the curves' scale."""
        predictor = self.problem.predictor
        if predictor.scale == "link" or predictor.margin is None:
            return None
        problem = replace(self.problem, predictor=replace(predictor, scale="link"))
        return self.stack.enter_context(self.of_another(problem, rows=len(self.rows()), scale="link"))

    @property
    def held(self) -> tuple[str, ...]:
        """The offset and the exposure, where the predictions depend on them."""
        problem, settings, pinned = self.problem, self.settings, self.plan.pins.held
        names = (problem.predictor.offset, problem.predictor.divisor, settings.offset, settings.exposure)
        held = (name for name in problem.frame if name in names and name not in problem.kinds)
        return tuple(name for name in held if pinned is None or name in pinned)

    def held_rows(self, most: float) -> Rows:
        """All with the offset and exposure of a middling row, so that they differ by their features alone."""
        rows, frame = self.rows(most), self.problem.frame
        if not self.held:
            return rows
        order = np.argsort(frame[self.held[0]].to_numpy(dtype=float), kind="stable")
        middle = np.repeat(order[weighted.quantile_positions(self.problem.weights[order], 0.5)], len(rows))
        columns = {name: frame[name].take(middle).set_axis(rows.frame.index) for name in self.held}
        return Rows(rows.frame.assign(**columns), rows.weights)

    def curves(self) -> dict[str, Curve]:
        """Partial dependence on the plan's grids: the mean prediction with a feature set to each value."""
        rows, grids = self.rows(), {name: grid.values for name, grid in self.plan.grids.items()}
        means = self.engine.means(rows.frame, rows.weights, [grid.to_frame() for grid in grids.values()])
        return {
            name: Curve(plain(grid), weighted.by_output(curve))
            for (name, grid), curve in zip(grids.items(), means, strict=True)
        }

    @cached_property
    def response(self) -> Floats:
        """(rows, every output) for the rows as they are."""
        predictor = self.problem.predictor
        return predict_unchanged(predictor.response, self.problem.frame, predictor.batch_rows)

    @cached_property
    def shown_response(self) -> Floats:
        return self.response[:, self.problem.predictor.shown]

    @cached_property
    def has_actual(self) -> NDArray[np.bool_]:
        return with_actual(self.problem)

    @cached_property
    def prediction(self) -> Prediction:
        problem, predictor, on_scale = self.problem, self.problem.predictor, self._predictions
        means, sds = weighted.mean(on_scale, problem.weights), weighted.sd(on_scale, problem.weights)
        if self.is_relative and means.min() <= 0:
            raise PdpReportError(
                f"A relativity needs a base above zero, and the mean prediction is {means.min():.3g}. "
                'Use scale="response".'
            )
        is_bounded = predictor.quantity == "probability" and predictor.scale == "response"
        usual = [None if is_bounded else _usual_sd(output, problem.weights) for output in on_scale.T]
        return Prediction(
            model=predictor.description,
            quantity=predictor.quantity,
            scale=self.settings.scale,
            link=predictor.link,
            target=problem.target,
            classes=predictor.labels if predictor.classes else (),
            outputs=tuple(
                Output(
                    predictor.labels[position], predictor.names[position], float(mean), float(sd), usual_sd
                )
                for position, mean, sd, usual_sd in zip(predictor.shown, means, sds, usual, strict=True)
            ),
            task=predictor.task,
            quantile=predictor.quantile,
            threshold=predictor.threshold,
            reads_as_probability=_reads_as_probability(on_scale, problem),
        )

    @property
    def engine_name(self) -> EngineUsed:
        engine = self.plain_engine
        if engine.name == "predict" or not engine.fallbacks:
            return engine.name
        return "trees and predict" if engine.name == "trees" else "linear and predict"

    @property
    def yardstick(self) -> Floats:
        return np.array(self.prediction.yardstick)


@contextmanager
def evaluate(plan: Plan, problem: Problem, progress: Progress = silent) -> Iterator[Evaluation]:
    with open_engine(problem, plan.settings) as engine, ExitStack() as stack:
        yield Evaluation(plan, problem, engine, progress, stack)


def _usual_sd(predictions: Floats, weights: Floats) -> float | None:
    outliers = outlier_positions(predictions, weights, len(weights))
    return float(sd_without(outliers, predictions, weights)) if len(outliers) else None


def _reads_as_probability(predictions: Floats, problem: Problem) -> bool:
    if problem.actual is None or predictions.min() < 0 or predictions.max() > 1:
        return False
    return np.array_equal(np.unique(problem.actual[with_actual(problem)]), [0, 1])


def with_actual(problem: Problem) -> NDArray[np.bool_]:
    actual = problem.actual
    return (
        np.zeros(len(problem.weights), bool) if actual is None else ~np.asarray(np.isnan(actual).any(axis=1))
    )


def for_another(settings: Settings, **changes: Any) -> Settings:
    """A demand for the trees engine is about the run's own model."""
    return replace(settings, engine="predict" if settings.engine == "predict" else "auto", **changes)
