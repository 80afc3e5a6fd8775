"""The rule of the gate: a violation that is planted anywhere fails it, and a model without one passes."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OrdinalEncoder
from sklearn.tree import DecisionTreeRegressor

import pdpreport
from tests.support import library

COUNT, CODE, SIZE, LIMIT = 600, -9.0, 2.0, 0.3
KINDS = ["function", "pipeline", "tree", "lightgbm"]


def table(seed):
    random = np.random.default_rng(seed)
    rows = pd.DataFrame(
        {
            "x": random.lognormal(3, random.uniform(0.3, 1), COUNT),
            "level": random.choice(list("abcdefgh"), COUNT),
            "group": 0.0,
            "spare": random.choice([-1.0, 0.0, 1.0], COUNT),
        }
    )
    coded, gaps, rare, group = np.split(random.permutation(COUNT)[:45], [6, 12, 15])
    rows.loc[coded, "x"], rows.loc[gaps, "x"] = CODE, np.nan
    rows.loc[rare, "level"], rows.loc[group, "group"] = "rare", 1.0
    return rows


def plants(rows):
    """What each violation adds to a prediction, in units of SIZE."""
    amounts = np.sort(rows.x[rows.x > 0])
    ranks = np.linspace(0, 1, len(amounts))
    return {
        None: lambda rows: 0.0 * rows.group,
        "top": lambda rows: -1.0 * (rows.x >= amounts[-3]),
        "bottom": lambda rows: 1.0 * rows.x.between(0, amounts[2]),
        "middle": lambda rows: -1.0 * rows.x.between(amounts[300], amounts[308]),
        "code": lambda rows: 1.0 * (rows.x == CODE),
        "gap": lambda rows: 1.0 * rows.x.isna(),
        "rare level": lambda rows: 1.0 * (rows.level == "rare"),
        "small group": lambda rows: -rows.group * np.interp(rows.x.fillna(0), amounts, ranks),
        "new input": lambda rows: rows.spare,
    }


def make_model(kind, rows, plant):
    """Trees are fitted on crossed rows, so that they learn the plant and nothing else."""

    def truth(rows):
        return SIZE * plant(rows) + rows.level.isin(["a", "b"])

    if kind == "function":
        return truth
    if kind == "pipeline":
        terms = FunctionTransformer(lambda rows: np.column_stack([plant(rows), rows.level.isin(["a", "b"])]))
        return make_pipeline(terms, LinearRegression()).fit(rows, truth(rows))
    crossed = rows[["x"]].drop_duplicates().merge(pd.DataFrame({"level": [*"abch", "rare"]}), how="cross")
    for name in rows.columns.drop(["x", "level"]):
        crossed = crossed.merge(rows[[name]].drop_duplicates(), how="cross")
    levels = OrdinalEncoder(categories=[[*"abcdefgh", "rare"]])
    encode = make_column_transformer((levels, ["level"]), remainder="passthrough")
    learner = DecisionTreeRegressor(random_state=0)
    if kind == "lightgbm":
        exact = {"min_child_samples": 1, "min_data_in_bin": 1, "max_bin": 1023, "num_leaves": 40}
        learner = library("lightgbm").LGBMRegressor(
            n_estimators=1, learning_rate=1, verbose=-1, n_jobs=1, **exact
        )
    return make_pipeline(encode, learner).fit(crossed, truth(crossed))


def explain(kind, rows, where, config, **more):
    model = make_model(kind, rows, plants(rows)[where])
    return pdpreport.explain(model, rows, config=config, grid_points=5, pairs=[], jobs=1, **more)


def failed(report):
    checks = report.table("checks")
    assert set(checks.status) <= {"passed", "failed"}
    assert report.passed == (checks.value <= checks.limit).all()
    return checks.query("status == 'failed'")


@pytest.mark.parametrize(("seed", "kind"), list(enumerate(KINDS)))
@pytest.mark.parametrize(
    ("where", "expect"),
    [
        *((None, expect) for expect in ("increasing", "flat")),
        *((where, "increasing") for where in ("top", "bottom", "middle", "small group")),
        *((where, "flat") for where in ("code", "gap", "small group")),
    ],
)
def test_an_expectation(seed, kind, where, expect):
    config = {"features": {"x": {"expect": expect, "tolerance": LIMIT, "special": [CODE]}}}
    found = failed(explain(kind, table(seed).drop(columns="spare"), where, config))
    assert list(found.feature) == (["x"] if where else [])
    assert (found.value <= SIZE + 1e-6).all()
    if where != "small group":
        assert list(found.value) == pytest.approx([SIZE] if where else [], rel=1e-5)


@pytest.mark.parametrize(("seed", "kind"), list(enumerate(KINDS, start=10)))
def test_a_limit_on_change(seed, kind):
    rows, config = table(seed), {"features": {"x": {"special": [CODE]}}}
    without_spare = rows.drop(columns="spare")
    baseline = explain(kind, without_spare, None, config)
    config["checks"] = {"max_change": LIMIT}
    features = dict.fromkeys(["top", "bottom", "middle", "code", "gap"], "x")
    for where, feature in (features | {None: None, "rare level": "level", "new input": "spare"}).items():
        now = rows if feature in (None, "spare") else without_spare
        found = failed(explain(kind, now, where, config, baseline=baseline))
        assert list(found.feature) == ([feature] if where else []), where
        assert list(found.value) == pytest.approx([SIZE] if where else [], rel=1e-5), where
