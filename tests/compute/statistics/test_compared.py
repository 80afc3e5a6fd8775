"""Samples, challengers and segments, against plain loops and scikit-learn's metrics."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn import metrics
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression, Ridge

import pdpreport
from pdpreport import PdpReportError
from tests.inputs.support import encoding, people
from tests.support import assert_matches_loop, html_text, messages, normal_frame, stored

X, Y = people(400)
X = X.assign(
    city=X.city.astype("category"), shop=np.where(X.index < 3, "tiny", np.where(X.index % 2, "web", "street"))
)
BAD = (Y > 0.5) * 1
FEATURES = ["age", "income", "city", "grade"]
TRAIN, LATER = X[:250], X[250:].assign(age=X.age[250:] + 25)
MODEL = HistGradientBoostingClassifier(max_iter=10, categorical_features="from_dtype").fit(
    TRAIN[FEATURES], BAD[:250]
)
SCORECARD = encoding(LogisticRegression(), ["grade", "shop"], ["age"]).fit(
    TRAIN.drop(columns="income"), BAD[:250]
)
WEIGHTS = np.random.default_rng(3).uniform(0.5, 2, 400)


def chance(model):
    return lambda rows: model.predict_proba(rows[model.feature_names_in_])[:, 1]


def explain(model=MODEL, rows=TRAIN, *more, **settings):
    return pdpreport.explain(model, rows, *more, **{"grid_points": 5, "pairs": []} | settings)


@pytest.fixture(scope="module", params=["auto", "predict"])
def report(request):
    return explain(
        MODEL,
        TRAIN,
        BAD[:250],
        WEIGHTS[:250],
        samples={"later": (LATER.iloc[:, ::-1].astype({"city": str}), BAD[250:], WEIGHTS[250:])},
        challengers={"scorecard": SCORECARD, "function": lambda rows: rows.age / 100},
        by="shop",
        engine=request.param,
    )


@pytest.mark.slow
def test_every_curve_equals_a_plain_loop(report):
    cases = {
        "later": (chance(MODEL), LATER, WEIGHTS[250:]),
        "scorecard": (chance(SCORECARD), TRAIN, WEIGHTS[:250]),
        "function": (lambda rows: rows.age / 100, TRAIN, WEIGHTS[:250]),
        **{
            name: (chance(MODEL), TRAIN[chosen], WEIGHTS[:250][chosen])
            for name, chosen in (("web", TRAIN.shop == "web"), ("street or tiny", TRAIN.shop != "web"))
        },
    }
    compared = report.table("compared")
    assert set(compared["name"]) == set(cases)
    for name, curves in compared.groupby("name"):
        assert set(curves["feature"]) == set(FEATURES)
        assert_matches_loop(curves, *cases[name])


def test_the_trees_engine_serves_samples_and_segments(report, tmp_path):
    results = stored(report, tmp_path)["explanation"]
    engines = {each["name"]: each["engine"] for each in results["compared"]}
    assert engines["later"] == engines["web"] == results["method"]["engine"]
    assert engines["scorecard"] == {"trees": "linear", "predict": "predict"}[engines["later"]]


def test_the_fit_of_each_equals_scikit_learns(report):
    fit = report.table("fit").set_index(["name", "metric"])["value"]
    web = (X.shop == "web") & (X.index < 250)
    cases = {
        "main": (MODEL, X.index < 250),
        "later": (MODEL, X.index >= 250),
        "scorecard": (SCORECARD, X.index < 250),
        "web": (MODEL, web),
    }
    for name, (model, rows) in cases.items():
        p, y, w = chance(model)(pd.concat([TRAIN, LATER])[rows]), BAD[rows], WEIGHTS[rows]
        expected = [
            metrics.roc_auc_score(y, p, sample_weight=w),
            metrics.log_loss(y, p, sample_weight=w),
            y @ w / (p @ w),
        ]
        assert_allclose(fit[name][["auc", "log_loss", "actual_over_predicted"]], expected)
    assert "tiny" not in fit


def test_a_moved_input_and_a_small_segment_are_named(report, tmp_path):
    assert messages(report, "input-moved").count("(") == 1
    assert "age (" in messages(report, "input-moved")
    text = html_text(report, tmp_path)
    assert " or tiny" in text or "tiny or " in text
    assert "Whether the model was trained on the first was not stated" in text


def test_population_stability_by_its_formula():
    main, other = pd.DataFrame({"g": [*"a" * 50, *"b" * 50]}), pd.DataFrame({"g": [*"a" * 80, *"b" * 20]})
    found = explain(lambda rows: (rows.g == "a") * 1.0, main, samples={"other": other}).table("stability")
    assert found["psi"][0] == pytest.approx(0.3 * np.log(0.8 / 0.5) - 0.3 * np.log(0.2 / 0.5))


def test_a_number_is_cut_at_its_quartiles_and_each_curve_keeps_to_its_rows():
    rows = pd.DataFrame({"x": np.arange(1, 101), "z": np.arange(100) % 7})
    compared = explain(lambda rows: rows.x * rows.z, rows, by="x", grid_points=19).table("compared")
    assert list(compared["name"].unique()) == ["up to 25", "over 25 to 50", "over 50 to 75", "over 75"]
    second = compared.query("name == 'over 25 to 50'")
    assert list(second.query("feature == 'x'")["value"]) == [30, 35, 40, 45, 50]
    assert_matches_loop(second, lambda rows: rows.x * rows.z, rows[25:50])


def test_a_challenger_takes_its_own_columns_types_and_order_of_classes():
    rows = pd.get_dummies(TRAIN[["age", "city"]])
    labels = np.where(BAD[:250], "bad", "good")
    model, other = (
        LogisticRegression().fit(rows, labels),
        LogisticRegression().fit(rows[["city_Oslo"]], labels),
    )
    compared = (
        explain(model, rows, challengers={"one dummy": other}).table("compared").set_index("value")["pd"]
    )
    assert_allclose(
        compared[["Bern", "Oslo"]], other.predict_proba(pd.DataFrame({"city_Oslo": [0, 1]}))[:, 1]
    )


def test_a_paired_interval_has_the_width_of_the_paired_formula():
    rows = normal_frame(2000, "abn")
    y = rows.a + rows.b / 5 + rows.n
    report = explain(
        lambda rows: rows.a, rows, y, challengers={"fuller": lambda rows: rows.a + rows.b / 5}, features="a"
    )
    (found,) = report.table("fit_differences").itertuples()
    gaps = (y - rows.a) ** 2 - rows.n**2
    assert found.high - found.low == pytest.approx(2 * 1.96 * gaps.sem() / (2 * found.model), rel=0.1)
    assert "“fuller” is ahead of the model" in messages(report, "challenger-better")


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (
            {"samples": {"new": LATER.drop(columns="age")}},
            "sample 'new' cannot be used. It lacks 1 column.*'age'",
        ),
        ({"samples": {"new": (LATER, BAD[:9])}}, "sample 'new'.*has 9 values"),
        ({"samples": {"new": LATER.assign(age="old")}}, "sample 'new'.*should hold numbers"),
        ({"samples": [LATER]}, "must be a dict"),
        ({"samples": dict.fromkeys(range(11), LATER)}, "the limit is 10"),
        (
            {"challengers": {"c": LogisticRegression().fit(X[["age"]], BAD + 1)}},
            "challenger 'c'.*classes are '1', '2'",
        ),
        ({"challengers": {"c": Ridge().fit(X[["age"]], BAD)}}, "challenger 'c'.*gives a value"),
        ({"challengers": {"c": lambda rows: rows.wage}}, "challenger 'c'.*wage"),
        ({"by": "ids"}, "250 levels, and the limit is 50"),
        ({"by": "shopp"}, "Did you mean 'shop'"),
    ],
)
def test_bad_input_is_named_before_any_curve(given, message, monkeypatch):
    monkeypatch.setattr("pdpreport.compute.explain.evaluate", None)
    with pytest.raises(PdpReportError, match=message):
        explain(MODEL, TRAIN.assign(ids=TRAIN.index.astype(str)), BAD[:250], **given)
