"""Move dependent features together, through combinations that are typical of the data.

The rows are sorted along the group's main direction and cut into slices. Each slice gives one combination:
its commonest levels, and the medians of the rows that have them. No single row is kept.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pdpreport.base.arrays import Floats, Indices
from pdpreport.compute import weighted
from pdpreport.compute.distributions import plain
from pdpreport.compute.evaluation import Evaluation
from pdpreport.compute.independence.dependence import survey
from pdpreport.compute.independence.ranks import FULL_RANGE, MISSING_PLACE, Ranked
from pdpreport.compute.plan import SAMPLE_ROWS
from pdpreport.compute.statistics import associations
from pdpreport.results.definitions import GROUP_SLICES
from pdpreport.results.explanation import Group

_NEAR = 0.15 * FULL_RANGE  # root mean square distance in rank within which a real row must lie


def compute(run: Evaluation) -> tuple[Group, ...]:
    run.progress("Groups and interactions", 0, 3)
    sample, rows, engine = run.once(survey), run.rows(SAMPLE_ROWS), run.engine.working_on("groups")
    named = [(name, tuple(dict.fromkeys(members))) for name, members in run.settings.groups.items()]
    groups = [*((None, members) for members in run.once(associations.compute).clusters), *named]
    by_name = dict(zip(sample.names, sample.features, strict=True))
    grids = [
        _combinations([by_name[name] for name in members], sample.rows.weights, run.settings.min_rows)
        for _, members in groups
    ]
    means = iter(list(engine.means(rows.frame, rows.weights, [grid for grid in grids if grid is not None])))
    return tuple(
        Group(name, members, (), ())
        if grid is None
        else Group(
            name,
            members,
            tuple(zip(*(plain(grid[member]) for member in members), strict=True)),
            weighted.by_output(next(means)),
        )
        for (name, members), grid in zip(groups, grids, strict=True)
    )


def _combinations(members: Sequence[Ranked], weights: Floats, min_rows: int) -> pd.DataFrame | None:
    order = np.argsort(_main_direction(members, weights), kind="stable")
    slices = int(np.clip(len(order) // (2 * max(min_rows, 5)), 1, GROUP_SLICES))
    cuts = weighted.quantile_positions(weights[order], np.arange(1, slices) / slices) + 1
    typical = [_typical(members, part, weights, min_rows) for part in np.split(order, cuts) if len(part)]
    found = [
        positions for positions in typical if positions is not None and _is_near_data(members, positions)
    ]
    if not found:
        return None
    grid = pd.DataFrame(
        {
            member.column.name: member.column.observed_at(column)
            for member, column in zip(members, np.array(found).T, strict=True)
        }
    ).drop_duplicates(ignore_index=True)
    return grid if len(grid) > 1 else None


def _main_direction(members: Sequence[Ranked], weights: Floats) -> Floats:
    """Each row's score on the first principal component of the ranks, with levels one-hot."""
    blocks: list[NDArray[Any]] = []
    for member in members:
        if member.column.kind == "categorical":
            block = np.eye(member.cells.max() + 1)[member.cells]
        else:
            block = np.where(member.places <= MISSING_PLACE, FULL_RANGE / 2, member.places)[:, None]
        block = weighted.centred(block, weights)
        blocks.append(block / (np.linalg.norm(weighted.sd(block, weights)) or 1))
    embedded = np.hstack(blocks)
    direction = np.linalg.eigh((embedded * weights[:, None]).T @ embedded)[1][:, -1]
    # The sign is arbitrary, so let the first feature with an order rise along the direction.
    starts = np.cumsum([0] + [block.shape[1] for block in blocks])
    ordered = [at for at, member in zip(starts, members, strict=False) if member.column.kind != "categorical"]
    anchor = direction[ordered[0] if ordered else np.abs(direction).round(9).argmax()]
    return np.asarray((embedded @ direction * (-1 if anchor < 0 else 1)).round(9))


def _typical(members: Sequence[Ranked], part: Indices, weights: Floats, min_rows: int) -> Floats | None:
    # A number counts as a level here only in being missing, a special code or neither.
    levels = np.column_stack(
        [
            np.nan_to_num(member.positions[part], nan=-1)
            if member.column.kind == "categorical"
            else member.places[part].clip(max=0)
            for member in members
        ]
    )
    codes = np.unique(levels, axis=0, return_inverse=True)[1].ravel()
    alike = part[codes == np.bincount(codes, weights[part]).argmax()]
    if len(alike) < min_rows:
        return None
    positions = np.column_stack([member.positions[alike] for member in members])
    medians: Floats = weighted.quantiles(positions, weights[alike], 0.5)[0]
    return None if np.isinf(medians).any() else medians


def _is_near_data(members: Sequence[Ranked], positions: Floats) -> bool:
    """Medians can fall where no row is, as in the middle of a ring."""
    gaps = [member.places.astype(float) - member.place(positions[[at]]) for at, member in enumerate(members)]
    return bool(np.sqrt(np.mean(np.square(gaps), axis=0)).min() <= _NEAR)
