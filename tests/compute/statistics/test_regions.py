"""For whom the average curve is wrong."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression, PoissonRegressor

import pdpreport
from tests.support import assert_matches_loop, html_text, messages, normal_frame

RANDOM = np.random.default_rng(0)
ROWS = normal_frame(800, ["dose", "x"]).assign(
    age=RANDOM.integers(20, 81, 800), ward=RANDOM.choice([*"abcde"], 800)
)
NUMBERS = ROWS.drop(columns="ward")


def regions(model, rows=ROWS, **settings):
    return (
        pdpreport.explain(model, rows, grid_points=6, **settings).table("regions").query("feature == 'dose'")
    )


@pytest.mark.parametrize(
    ("sign", "rules"),
    [
        (lambda rows: rows.age <= 55, {"age is up to 55": ROWS.age <= 55, "age is above 55": ROWS.age > 55}),
        (
            lambda rows: rows.ward.isin([*"bd"]),
            {"ward is b or d": ROWS.ward.isin([*"bd"]), "ward is a, c or e": ~ROWS.ward.isin([*"bd"])},
        ),
        (
            lambda rows: (rows.age > 55) * (1 + (rows.ward < "c")),
            {
                "age is up to 55": ROWS.age <= 55,
                "age is above 55, and ward is a or b": (ROWS.age > 55) & (ROWS.ward < "c"),
                "age is above 55, and ward is c, d or e": (ROWS.age > 55) & (ROWS.ward >= "c"),
            },
        ),
    ],
)
def test_the_rule_is_found_and_each_side_equals_a_plain_loop(sign, rules):
    def model(rows):
        return rows.dose * (2 * sign(rows) - 1) + rows.x

    found = regions(model)
    assert set(found["rule"]) == set(rules)
    for rule, curve in found.groupby("rule"):
        assert_allclose(curve["share"], rules[rule].mean())
        assert_matches_loop(curve, model, ROWS[rules[rule]])


def test_the_sentence_says_who_rises_and_who_falls(tmp_path):
    report = pdpreport.explain(
        lambda rows: rows.dose * np.where(rows.age <= 55, 1, -1), ROWS, values={"dose": [0, 2]}
    )
    share = round(100 * (ROWS.age <= 55).mean())
    text = html_text(report, tmp_path)
    assert f"Where age is up to 55 ({share}% of rows): it rises by 2.0." in text
    assert f"Where age is above 55 ({100 - share}% of rows): it falls by 2.0." in text


def test_missing_values_go_to_the_side_that_they_behave_like():
    rows = ROWS.assign(age=ROWS.age.mask(ROWS.index % 9 == 0))
    found = regions(lambda rows: rows.dose * np.where(rows.age <= 55, 1, -1), rows)
    assert set(found["rule"]) == {"age is up to 55", "age is above 55 or missing"}


def test_a_side_too_small_or_too_alike_is_no_region():
    assert regions(lambda rows: rows.dose * (1 + (rows.age > 55) / 50)).empty
    assert (regions(lambda rows: rows.dose * (1 - 9 * (rows.age > 78)))["share"] >= 0.1).all()


MARGIN = 3 * NUMBERS.dose + 2 * NUMBERS.x - NUMBERS.age / 20


@pytest.mark.parametrize(
    "model",
    [
        LogisticRegression(C=99, max_iter=999).fit(NUMBERS, MARGIN > -2),
        LogisticRegression(max_iter=999).fit(NUMBERS, pd.qcut(MARGIN, 3, labels=False)),
        PoissonRegressor(alpha=0, max_iter=999).fit(NUMBERS, np.exp(MARGIN / 4)),
        HistGradientBoostingClassifier(max_depth=1, max_iter=30, learning_rate=0.5).fit(NUMBERS, MARGIN > -2),
        lambda rows: np.sin(rows.dose) + rows.x**2,
    ],
    ids=["logistic", "multinomial", "poisson", "stumps", "function"],
)
def test_a_model_that_is_additive_on_its_link_has_no_interaction(model, tmp_path):
    report = pdpreport.explain(model, NUMBERS, grid_points=6)
    assert (report.table("regions").empty, messages(report, "interactions")) == (True, "")
    assert "The model has no interaction in the 3 pairs tested" in html_text(report, tmp_path)
