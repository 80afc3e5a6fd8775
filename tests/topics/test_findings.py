"""Each code is raised by a run that has its cause, and not by the same run without it."""

import joblib
import numpy as np
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import pdpreport
from pdpreport.topics import declared
from pdpreport.topics.finding import FindingKind
from tests.support import loop_pd, messages, normal_frame, run_cli

ROWS = normal_frame(400, "abcd")
CASES = {}


def case(function):
    CASES[function.__name__.replace("_", "-")] = function
    return function


def both(rows):
    return rows["a"] + rows["b"]


def explain(model=both, rows=ROWS, *more, **settings):
    return pdpreport.explain(model, rows, *more, grid_points=6, **settings)


def tied(is_tied, names="b"):
    return ROWS.assign(**{name: ROWS["a"] + ROWS[name] / 10 for name in names * is_tied})


@case
def check_failed(cause):
    return explain(config={"features": {"a": {"expect": "decreasing" if cause else "increasing"}}})


@case
def constant_prediction(cause):
    return explain(lambda rows: rows["a"] * (not cause))


@case
def version_mismatch(cause):
    model = LinearRegression().fit(ROWS, ROWS["a"])
    with pytest.MonkeyPatch.context() as patch:
        if cause:
            patch.setattr("sklearn.base.__version__", "1.0.2")
        joblib.dump(model, "model.joblib")
    ROWS.to_csv("data.csv", index=False)
    run_cli("build", "model.joblib", "data.csv", "--grid-points", 3, "-o", "out.json")
    return pdpreport.load("out.json")


@case
def unseen_levels(cause):
    rows = ROWS.assign(town=["Bern", "Oslo"] * 200)
    encoder = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), ["town"]), remainder="passthrough"
    )
    model = make_pipeline(encoder, LinearRegression()).fit(rows, ROWS["a"] + (rows["town"] == "Oslo"))
    return explain(model, rows.replace("Bern", "Rome") if cause else rows)


@case
def fit_gap(cause):
    return explain(lambda rows: rows["a"] + 2 + 0.7 * cause, ROWS, ROWS["a"] + ROWS["b"] + 2)


@case
def largest_effect(cause):
    return explain(features="a" if cause else "c")


@case
def baseline_change(cause):
    return explain(baseline=explain() if cause else None)


@case
def baseline_structure(cause):
    return explain(baseline=explain(rows=ROWS.drop(columns="d") if cause else ROWS))


@case
def opposite_effects(cause):
    return explain(lambda rows: rows["a"] * (np.sign(rows["b"]) * cause + (not cause)))


@case
def strong_together(cause):
    return explain(
        lambda rows: rows["a"] + cause * (rows["b"] + rows["c"]), tied(True, "bc"), groups={"g": [*"abc"]}
    )


@case
def dependent_cluster(cause):
    return explain(rows=tied(cause))


@case
def ale_disagrees(cause):
    return explain(lambda rows: rows["a"] * rows["b"] ** cause, tied(True))


@case
def interactions(cause):
    return explain(lambda rows: rows["a"] + cause * rows["b"] * rows["c"])


@case
def undrawn_effect(cause):
    return explain(lambda rows: np.tanh(rows["a"]) + 30 * cause * (rows["a"] > 2.3))


@case
def dependent_feature(cause):
    # Two clusters fix the third feature between them, so it belongs to neither.
    rows = normal_frame(1500, "abcdefgh")
    rows = rows.assign(**{name: rows["a" if name < "e" else "e"] + rows[name] / 20 for name in "bcdfgh"})
    rows["x"] = rows["a"] + rows["e"] if cause else normal_frame(1500, "x", 1)["x"]
    return explain(rows=rows, config={"features": {"x": {"formula": False}}})


@case
def miscalibrated(cause):
    return explain(lambda rows: both(rows) * (1.6 if cause else 1), ROWS, NOISY, data_role="test")


@case
def sampling_error(cause):
    return pdpreport.explain(lambda rows: rows["a"] + rows["b"], ROWS, rows=20 if cause else 390)


@case
def no_curve(cause):
    return explain(fixed="b" if cause else [])


@case
def unsteady_model(cause):
    return explain(lambda rows: rows["a"] + cause * np.random.default_rng(0).random(len(rows)))


@case
def no_actuals(cause):
    return explain(Ridge().fit(ROWS, NOISY), ROWS, NOISY, samples={"later": ROWS if cause else (ROWS, NOISY)})


@case
def fit_implausible(cause):
    return explain(lambda rows: rows["a"] * (1 + 9 * cause), ROWS, ROWS["a"] + ROWS["b"])


@case
def fit_too_good(cause):
    return explain(lambda rows: rows["a"], ROWS, ROWS["a"] + ROWS["b"] / (100 if cause else 10))


@case
def check_cannot_fail(cause):
    config = {"features": {"a": {"expect": "flat", "tolerance": 5 if cause else 0.05}}}
    return explain(LogisticRegression().fit(ROWS, ROWS["a"] > 0), config=config)


@case
def outside_training(cause):
    return explain(
        make_pipeline(StandardScaler(), Ridge()).fit(ROWS, ROWS["a"]), ROWS.assign(a=ROWS["a"] + 9 * cause)
    )


@case
def levels_ignored(cause):
    return explain(
        lambda rows: rows["a"] + (rows["g"] == ("male" if cause else "m")), ROWS.assign(g=["f", "m"] * 200)
    )


@case
def stray_values(cause):
    return explain(rows=ROWS.assign(a=ROWS["a"].mask(ROWS.index == 7, 9999 if cause else 4)))


@case
def change_beyond_chart(cause):
    return explain(lambda rows: 1.2 * rows["a"] + rows["b"] + cause * 5 * (rows["a"] > 2), baseline=explain())


@case
def pass_contradicted(cause):
    def model(rows):
        gap = rows["a"] - rows["b"]
        return (-1 if cause else 1) * rows["a"] + 30 * (gap - gap.clip(-0.8, 0.8))

    notes = {"expect": "increasing", "tolerance": 0.5, "holds_for": "average"}
    return explain(model, tied(True), config={"features": {"a": notes}})


@case
def constraint_broken(cause):
    """The leaves of a quantile loss are set after the constraint has been applied."""
    model = HistGradientBoostingRegressor("quantile" if cause else "squared_error", quantile=0.9, max_iter=30)
    rows = ROWS[["a", "b"]]
    model.set_params(monotonic_cst=[1, 0]).fit(rows, rows["a"] + 2 * np.sin(4 * rows["a"]) + rows["b"] / 5)
    assert (np.diff(loop_pd(model.predict, rows[:50], "a", np.linspace(-2, 2, 30))).min() < -1e-6) == cause
    return explain(model, rows)


@case
def waiver_unused(cause):
    expect = "increasing" if cause else "decreasing"
    waiver = {
        "check": expect,
        "feature": "a",
        "up_to": 9,
        "until": "2999-01-01",
        "reason": "r",
        "approver": "a",
    }
    return explain(config={"features": {"a": {"expect": expect}}, "waivers": [waiver]})


NOISY = ROWS["a"] + ROWS["b"] + ROWS["d"]


@case
def baseline_fit(cause):
    return explain(
        lambda rows: rows["a"] + rows["b"] * (not cause), ROWS, NOISY, baseline=explain(both, ROWS, NOISY)
    )


@case
def fit_differs(cause):
    return explain(both, ROWS, NOISY, samples={"later": (ROWS, NOISY + 2 * cause * ROWS["c"])})


@case
def challenger_better(cause):
    return explain(
        both, ROWS, NOISY, challengers={"other": lambda rows: rows["a"] + cause * (rows["b"] + rows["d"] / 2)}
    )


@case
def actuals_miss(cause):
    return explain(
        both, ROWS, ROWS["a"] + ROWS["b"] + normal_frame(400, "n", 1)["n"] + 3 * cause * (ROWS["c"] > 1)
    )


@case
def input_moved(cause):
    return explain(samples={"later": normal_frame(100, "abcd", 1) + cause})


@case
def curve_moved(cause):
    return explain(
        lambda rows: rows["a"] * rows["b"] ** cause, samples={"later": ROWS.assign(b=ROWS["b"] + 1)}
    )


@case
def challenger_disagrees(cause):
    return explain(challengers={"other": lambda rows: 9 + rows["a"] + rows["b"] * (not cause)})


@case
def segment_differs(cause):
    return explain(lambda rows: rows["a"] * rows["c"] ** cause + rows["c"], by="c")


@case
def refits_not_training(cause):
    return explain(Ridge().fit(ROWS, NOISY), ROWS, NOISY, refits=3, data_role="test" if cause else "train")


@case
def turns_unconfirmed(cause):
    y = NOISY * (not cause) + normal_frame(400, "n", 1)["n"]
    return explain(Ridge().fit(ROWS, y), ROWS, y, refits=9, features=["a", "b"])


@case
def special_values(cause):
    return explain(rows=ROWS.assign(c=ROWS["c"].mask(ROWS.index < 9 * cause, -999)))


@case
def regions(cause):
    return explain(lambda rows: rows["a"] * (rows["b"] > (0 if cause else -9)))


def test_every_code_has_a_case():
    assert {*CASES, "independence"} == {kind.code for kind in declared("findings", FindingKind)}


@pytest.mark.slow
@pytest.mark.parametrize("code", CASES)
def test_a_code_is_raised_by_its_cause_alone(code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert [bool(messages(CASES[code](cause), code)) for cause in (True, False)] == [True, False]


@pytest.mark.parametrize(
    ("rows", "severity"),
    [
        (ROWS, "note"),
        (ROWS[:20], "caution"),
        (ROWS.assign(d=ROWS["c"] + ROWS["d"] / 20), "caution"),
        (tied(True), "serious"),
    ],
)
def test_the_verdict_on_independence_is_serious_only_for_a_leading_feature(rows, severity):
    findings = explain(rows=rows).table("findings")
    assert list(findings.query("code == 'independence'")["severity"]) == [severity]
