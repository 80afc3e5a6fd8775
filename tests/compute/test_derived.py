"""Derived columns: finding them, their formulas, and the curves in which they follow their sources."""

import json

import joblib
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import pdpreport
from pdpreport import PdpReportError
from pdpreport.compute.derived.searching import find_ties
from pdpreport.compute.derived.ties import make_tie
from tests.support import html_text, run_cli

RATIO = {"ratio": {"formula": "debt / income"}}
QUICK = {"grid_points": 6, "jobs": 1}


def sources(rows=300, seed=0):
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "age": random.integers(20, 70, rows),
            "debt": random.uniform(1, 40, rows),
            "income": random.uniform(20, 90, rows),
        }
    )


def derive(rows):
    return rows.assign(age2=rows.age**2, ratio=rows.debt / rows.income)


def score(rows):
    return 0.9 * rows.age - 0.01 * rows.age2 + 0.02 * rows.income + 4 * rows.ratio


def explain(model, X, features=None, checks=None, **given):
    config = {"features": features or {}, "checks": checks or {}}
    return pdpreport.explain(model, X, config=config, **QUICK | given)


def found(X):
    kinds = {name: "numeric" if X[name].dtype.kind in "iuf" else "categorical" for name in X}
    return {column.feature: column.formula for column in find_ties(X, kinds).derived}


def loop(predict, X, curves):
    return [predict(X.assign(**{row.feature: row.value})).mean() for row in curves.itertuples()]


def check(report, name=None):
    checks = report.table("checks")
    return (checks[checks.feature == name] if name else checks).iloc[0]


@pytest.mark.parametrize("rows", [120, 3000])
@pytest.mark.parametrize(
    ("make", "formula"),
    [
        (lambda X: X.debt + X.income, "debt + income"),
        (lambda X: X.income - 2 * X.debt + 5, "income + 5 - 2 * debt"),
        (lambda X: X.debt * X.age, "age * debt"),
        (lambda X: (X.debt / X.income).round(3), "debt / income"),
        (lambda X: (100 * X.debt / X.income).round().astype(int), "100 * debt / income"),
        (lambda X: (X.debt / X.income).astype("float32"), "debt / income"),
        (lambda X: 1000 * X.debt / X.income**2, "1000 * debt / income ** 2"),
        (lambda X: X.age**2 / 100, "0.01 * age ** 2"),
        (lambda X: X.age**3, "age ** 3"),
        (lambda X: np.log(X.income).round(2), "log(income)"),
        (lambda X: np.log1p(X.debt), "log1p(debt)"),
        (lambda X: np.sqrt(X.debt), "sqrt(debt)"),
        (lambda X: X.debt, "debt"),
        (lambda X: X.age >= 50, "age > 49"),
        (lambda X: pd.cut(X.age, [0, 30, 50, 99], labels=list("abc")), "cut(age, [30, 50], ['a', 'b', 'c'])"),
    ],
)
def test_a_tie_is_found(make, formula, rows):
    X = sources(rows)
    X.loc[:29, "age"] = np.repeat([30, 31, 49, 50, 51], 6)
    assert found(X.assign(z=make(X))) == {"z": formula}


def test_rounding_gaps_zeros_and_slips_hide_no_tie():
    random = np.random.default_rng(1)
    X = pd.DataFrame({"weight": random.normal(75, 12, 900), "height": random.normal(1.7, 0.1, 900)})
    assert found(X.assign(bmi=X.weight / X.height**2).round({"weight": 1, "height": 2, "bmi": 1})) == {
        "bmi": "weight / height ** 2"
    }
    X = sources(900).assign(note=np.where(np.arange(900) < 40, random.normal(size=900), np.nan))
    X.loc[::3, "debt"], X.loc[1::7, "income"], X.loc[2::9, "income"] = 0, np.nan, 0
    X = derive(X.assign(age=X.age - 40))
    X.loc[[5, 8], "age2"] += 3
    assert found(X) == {"age2": "age ** 2", "ratio": "debt / income"}
    assert found(X[["age2", "debt", "age"]]) == {"age2": "age ** 2"}


def test_a_close_relation_is_no_tie():
    X, random = sources(2000), np.random.default_rng(2)
    near = {
        "z": X.debt + random.normal(0, 0.02, 2000),
        "rare": (np.arange(2000) < 4) * 1.0,
        "kind": (kind := random.choice(["big", "small"], 2000)),
        "size": np.where(kind == "big", 30, 3) + random.normal(size=2000),
    }
    assert found(X.assign(**near)) == {}


def test_a_flag_is_not_taken_for_a_rounded_root():
    claims = np.random.default_rng(2).poisson(0.1, 2000)
    assert found(pd.DataFrame({"claims": claims, "any": claims.clip(max=1)})) == {"any": "claims > 0"}


@pytest.mark.parametrize(
    ("file", "derived"),
    [
        ("adult.csv.gz", 1),
        ("bank.csv", 0),
        ("california_housing.csv.gz", 0),
        ("german_credit.csv", 0),
        ("iris.csv", 0),
        ("penguins.csv", 0),
        ("winequality-red.csv", 0),
    ],
)
def test_real_tables_have_no_false_ties(data_dir, file, derived):
    assert len(found(pd.read_csv(data_dir / file, sep=None, engine="python", nrows=5000))) == derived


@pytest.mark.parametrize("engine", ["auto", "predict"])
@pytest.mark.parametrize("model", [LinearRegression(), HistGradientBoostingRegressor(max_iter=8)])
def test_curves_equal_a_loop(model, engine):
    X = derive(sources())
    model.fit(X, score(X))
    report = explain(model, X, engine=engine)
    curves, plain = report.table("recomputed"), report.table("pd")
    assert set(curves.feature) == {"age", "debt", "income"}
    assert_allclose(curves.pd, loop(lambda rows: model.predict(derive(rows)), X, curves), rtol=1e-6)
    assert_allclose(plain.pd, loop(model.predict, X, plain), rtol=1e-6)
    pd.testing.assert_frame_equal(plain, pdpreport.partial_dependence(model, X, engine=engine, **QUICK))
    assert list(report.table("features").feature[3:]) in (["age2", "ratio"], ["ratio", "age2"])


@pytest.mark.parametrize("scale", ["response", "relativity"])
def test_every_statistic_is_as_with_the_formula_inside_the_model(scale):
    X, other = sources(), sources(100, seed=1)
    y = 100 + np.exp(score(derive(X)) / 10)

    def report(before, inside, declared):
        def fit(rows, y, weights=None):
            return make_pipeline(FunctionTransformer(inside), LinearRegression()).fit(rows, y)

        expected = {
            "income": {"expect": "decreasing"},
            "age": {"expect": "increasing", "holds_for": "every row"},
        }
        return explain(
            fit(before(X), y),
            before(X),
            expected | declared,
            y=y,
            samples={"later": before(other)},
            challengers={"rival": lambda rows: 5 + inside(rows).ratio + inside(rows).age2 / 1000},
            by="age",
            refits=5,
            fit=fit,
            pairs=[("debt", "income")],
            groups={"money": ["debt", "income"]},
            scale=scale,
        )

    beside, inside = report(derive, lambda rows: rows, RATIO), report(lambda rows: rows, derive, {})
    assert_allclose(beside.table("recomputed").pd, inside.table("pd").pd)
    for name in ("features", "spread", "ale", "uncertainty", "pairs", "groups", "interactions", "compared"):
        ours, theirs = beside.table(name), inside.table(name)
        ours = ours[~ours.feature.isin(["age2", "ratio"])] if "feature" in ours else ours
        # Without a partner the share is taken against the nearest column, which may be a derived one.
        ours, theirs = (
            table.drop(columns=["unlikely_share", "partner"], errors="ignore").reset_index(drop=True)
            for table in (ours, theirs)
        )
        assert len(theirs)
        pd.testing.assert_frame_equal(ours, theirs, check_dtype=False, obj=name)
    assert_allclose(beside.table("checks").value, inside.table("checks").value)
    assert not beside.passed


def test_levels_and_dummies_follow():
    random = np.random.default_rng(3)
    colour = random.choice(["red", "green", "blue"], 300)
    X = sources().assign(
        sex=random.choice(["f", "m"], 300), **{name: colour == name for name in ("red", "green", "blue")}
    )

    def follow(rows):
        return rows.assign(title=rows.sex.map({"f": "Ms", "m": "Mr"}), band=pd.cut(rows.age, [0, 30, 50, 99]))

    def model(rows):
        assert rows.band.dtype == X.band.dtype
        return (
            2.0 * (rows.title == "Mr")
            + rows.band.cat.codes**2
            + rows.red * 1
            + rows.green * 10
            + rows.blue * 100
        )

    X = follow(X)
    curves = explain(model, X).table("recomputed")
    plain = curves[curves.feature.isin(["age", "sex"])]
    assert set(plain.feature) == {"age", "sex"}
    assert_allclose(plain.pd, loop(lambda rows: model(follow(rows)), X, plain))
    all_red, no_red = X.assign(red=True, green=False, blue=False), X.assign(red=False, blue=~X.green)
    assert_allclose(curves[curves.feature == "red"].pd, [model(no_red).mean(), model(all_red).mean()])


def test_where_a_formula_has_no_value_the_column_is_as_the_table_has_it():
    X = sources().assign(income=lambda rows: (rows.income // 20 - 1).astype(int))

    def follow(rows):
        return rows.assign(ratio=(rows.debt / rows.income).replace(np.inf, -1))

    curves = explain(lambda rows: rows.ratio, follow(X)).table("recomputed")
    assert set(curves.feature) == {"debt", "income"}
    assert_allclose(curves.pd, loop(lambda rows: follow(rows).ratio, X, curves))


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("debt / incme", "'incme' is no column.*'income'"),
        ("3", "names no column"),
        ("ratio * 1", "circular"),
        ("income / debt", r"300 of 300 rows\. In row 1 \(income = "),
        ("debt ^ 2", "cannot hold"),
        ("debt.real / income", "cannot hold"),
        ("[debt for debt in income]", "cannot hold"),
        ("open(debt)", "no function 'open'"),
        ("log(debt, income)", "number of arguments"),
        ("debt * 'a'", "text"),
        ("debt ** 9 ** 9 ** 9", "no value|does not give"),
        ("cut(debt, [2, 1], [1, 2, 3])", "rising"),
        ("debt /", "cannot be read"),
        ("(" * 300 + "debt" + ")" * 300, "cannot be read"),
        ("debt" + "+1" * 4000, "too deeply|cannot be read"),
        ("debt" + " " * 10_000, "limit"),
        (True, "cannot be true"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_formula_is_refused(formula, message):
    with pytest.raises(PdpReportError, match=message):
        explain(score, derive(sources()), {"ratio": {"formula": formula}})


def test_circular_formulas_are_refused():
    with pytest.raises(PdpReportError, match="circular"):
        explain(score, derive(sources()), RATIO | {"debt": {"formula": "ratio * income"}})


def test_odd_names_and_every_function():
    X = sources().rename(columns={"debt": "debt `now`", "income": "class"})
    debt, income = X["debt `now`"], X["class"]
    X["z"] = np.where(X.age >= 40, np.floor(np.maximum(debt, 9)), np.exp(-np.log10(income)).round(2))
    formula = "where(age >= 40, floor(max(`debt ``now```, 9)), round(exp(-log10(abs(`class`))), 2))"
    assert_allclose(make_tie("z", formula, X).computed(X), X.z)
    assert found(X.assign(z=debt / income)) == {"z": "`debt ``now``` / `class`"}


def test_checks_on_tied_columns(tmp_path):
    X, falling = derive(sources()), {"expect": "increasing"}
    expected = dict.fromkeys(("age", "income", "ratio", "age2"), falling)
    report = explain(score, X, expected)
    assert [check(report, name).status for name in expected] == ["failed", *["not tested"] * 3]
    assert "ratio = debt / income" in check(report, "income").detail

    report = explain(
        score, X, {"income": falling, "ratio": falling | RATIO["ratio"]}, {"max_unlikely_share": 0.2}
    )
    assert list(report.table("checks").status) == ["failed", "passed", "passed"]
    page = html_text(report, tmp_path)
    assert "with ratio following" in page
    assert "with debt and income held" in page

    denied = explain(score, X, {"age": falling, "age2": {"formula": False}})
    assert denied.passed
    assert list(denied.table("derived").feature) == ["ratio"]


def test_a_models_constraint_is_about_the_column_alone(tmp_path):
    X = derive(sources())
    model = HistGradientBoostingRegressor(max_iter=20, monotonic_cst={"age": 1}).fit(X, score(X))
    report = explain(model, X)
    assert report.table("features").set_index("feature")["shape"]["age"] == "peak"
    page = html_text(report, tmp_path)
    assert "Moved alone, it is proved to be increasing" in page
    assert "Recomputed at each value: age2 = age ** 2" in page
    assert "Broken" not in page
    assert not explain(
        model, X, {"age": {"expect": "increasing", "tolerance": 0.1, "holds_for": "any input"}}
    ).passed
    drawn = report.plot("age").lines[0].get_ydata()
    assert_allclose(drawn, report.table("recomputed").query("feature == 'age'").pd)


def in_percent(rows):
    return rows.assign(ratio=100 * rows.ratio)


def without_formulas(rows):
    return rows.drop(columns=["age2", "ratio"])


DENIED = {name: {"formula": False} for name in ("age2", "ratio")}
VERSIONS = {
    "found": (lambda rows: rows, score, {}),
    "denied": (lambda rows: rows, score, DENIED),
    "reversed": (lambda rows: rows, score, {"debt": {"formula": "ratio * income"}}),
    "inside": (without_formulas, lambda rows: score(derive(rows)), {}),
    "percent": (in_percent, lambda rows: score(rows.assign(ratio=rows.ratio / 100)), {}),
}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        *[("found", new) for new in VERSIONS],
        *[(old, "found") for old in ("denied", "reversed", "inside")],
    ],
)
def test_a_baseline_is_compared_like_with_like(old, new):
    def run(version, extra=0.0, **given):
        change, model, features = VERSIONS[version]
        X = change(derive(sources()))
        return explain(lambda rows: model(rows) + extra * rows.age, X, features, **given)

    limit = {"checks": {"max_change": 1e-6}, "baseline": run(old)}
    assert check(run(new, **limit)).status == "passed"
    assert check(run(new, 0.01, **limit)).status == "failed"


@pytest.mark.parametrize("is_inside_now", [True, False])
def test_so_is_a_baseline_model(is_inside_now):
    X = derive(sources())

    def models(y):
        beside = LinearRegression().fit(X, y)
        inside = make_pipeline(FunctionTransformer(derive), LinearRegression()).fit(without_formulas(X), y)
        return (inside, beside) if is_inside_now else (beside, inside)

    new, old = models(score(X))
    limit = {"checks": {"max_change": 1e-6}, "baseline_model": old}
    assert check(explain(new, X, **limit)).status == "passed"
    assert check(explain(models(score(X) + 0.01 * X.ratio)[0], X, **limit)).status == "failed"


@pytest.mark.parametrize("scale", ["response", "relativity"])
def test_the_sample_that_a_ratio_brings_is_no_change(scale, tmp_path, monkeypatch):
    monkeypatch.setattr("pdpreport.compute.evaluation.BY_ROW_ROWS", 100)
    monkeypatch.chdir(tmp_path)
    X = derive(sources())
    joblib.dump(model := LinearRegression().fit(X, 100 + score(X)), "model.joblib")
    X.to_csv("data.csv", index=False)
    limit = {"checks": {"max_change": 1e-6}, "scale": scale}
    sampled = explain(model, X, baseline=explain(model, X, DENIED, scale=scale), **limit)
    assert sampled.passed
    assert explain(model, X, DENIED, baseline=sampled, **limit).passed
    sampled.save("sampled.json")
    assert json.loads((tmp_path / "sampled.json").read_text())["explanation"]["method"]["pd_rows"] == 100
    assert run_cli("verify", "sampled.json", "model.joblib", "data.csv").exit_code == 0


def test_a_change_in_a_derived_columns_effect_is_caught():
    X, limit = derive(sources()), {"max_change": 0.01}
    given = {"baseline": explain(score, X)}

    def changed(rows):
        return score(rows) + rows.ratio - X.ratio.mean()

    assert check(explain(changed, X, {}, limit, **given)).status == "failed"
    assert check(explain(changed, X, {"ratio": limit}, **given)).status == "failed"


def test_a_baselines_formula_that_no_longer_holds_leaves_the_limit_untested():
    X = derive(sources())
    shuffled = X.assign(ratio=X.ratio.to_numpy()[::-1])
    outcome = check(explain(score, shuffled, {}, {"max_change": 99}, baseline=explain(score, X)))
    assert outcome.status == "not tested"
    assert "debt and income" in outcome.detail


def test_a_challengers_own_columns_follow():
    X = derive(sources())
    model, rival = (
        LinearRegression().fit(X[names], score(X)) for names in (["age", "debt"], ["age2", "debt"])
    )
    curves = explain(model, X, challengers={"rival": rival}).table("compared").query("feature == 'age'")
    assert_allclose(curves.pd, loop(lambda rows: rival.predict(derive(rows)[["age2", "debt"]]), X, curves))


def test_a_formula_may_read_a_column_that_the_model_does_not():
    X, later, names = derive(sources()), derive(sources(80, seed=1)), ["income", "ratio"]
    model, rival = (LinearRegression().fit(X[read], score(X)) for read in (names, ["debt", "ratio"]))
    features = RATIO | {"age2": {"formula": "age ** 2"}}
    report = explain(model, X, features, samples={"later": later}, challengers={"rival": rival})
    assert list(report.table("derived").feature) == ["ratio"]
    compared = report.table("compared").query("feature == 'income'")
    for curves, fitted, rows in [
        (report.table("recomputed"), model, X),
        (compared[compared.name == "later"], model, later),
        (compared[compared.name == "rival"], rival, X),
    ]:
        read = list(fitted.feature_names_in_)
        assert len(curves) == 6
        assert_allclose(
            curves.pd, loop(lambda rows, a=fitted, b=read: a.predict(derive(rows)[b]), rows, curves)
        )
    assert explain(model, X, {}, {"max_change": 1e-6}, baseline=report).passed
    with pytest.raises(PdpReportError, match=r"'later'.*no column 'debt'"):
        explain(model, X, RATIO, samples={"later": later[names]})


def test_init_build_and_verify(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X = derive(sources())
    joblib.dump(model := LinearRegression().fit(X, score(X)), "model.joblib")
    X.assign(sex=np.where(X.debt > X.age / 2, "f", "m")).to_csv("data.csv", index=False)
    explain(model, X, DENIED).save("old.json")
    run_cli("init", "model.joblib", "data.csv")
    config = tmp_path / "pdpreport.toml"
    config.write_text(config.read_text() + '[features.sex]\nexpect = "flat"\n')
    run_cli(
        "build", "model.joblib", "data.csv", "--config", config, "--baseline", "old.json", "-o", "new.json"
    )
    assert pdpreport.load("new.json").table("derived").to_numpy().tolist() == [
        ["age2", "age ** 2", True],
        ["ratio", "debt / income", True],
    ]
    assert run_cli("verify", "new.json", "model.joblib", "data.csv").exit_code == 0
    text = (tmp_path / "new.json").read_text()
    for change in (
        lambda stored: stored["features"][0]["alone"]["pd"][0].reverse(),
        lambda stored: stored["derived"][0].update(formula="age ** 3"),
        lambda stored: stored["stand_ins"][0]["groups"][0].update(predicted=[0.0]),
    ):
        change((document := json.loads(text))["explanation"])
        (tmp_path / "changed.json").write_text(json.dumps(document))
        assert run_cli("verify", "changed.json", "model.joblib", "data.csv").exit_code == 1


@pytest.mark.parametrize("is_read", [True, False])
def test_a_flat_check_names_the_stand_ins_and_the_gap(is_read, tmp_path):
    random = np.random.default_rng(4)
    X = sources(600).assign(sex=random.choice(["f", "m"], 600))
    X["hours"] = np.where(X.sex == "f", 25, 40) + random.normal(0, 3, 600)
    weights = random.uniform(1, 3, 600)
    model = LinearRegression().fit(X[["age", "hours"]], X.hours + X.age)
    predicted = X.hours + X.age
    given = (lambda rows: rows.hours + rows.age) if is_read else model
    report = explain(given, X, {"sex": {"expect": "flat"}}, weights=weights)
    means = [np.average(predicted[X.sex == sex], weights=weights[X.sex == sex]) for sex in "fm"]
    detail = check(report).detail
    assert report.passed
    assert f"{means[0]:.1f} for “f” and {means[1]:.1f} for “m”" in detail
    assert "1, hours (0.9" in detail
    assert "age (" not in detail
    assert "can stand in for it" in html_text(report, tmp_path)
