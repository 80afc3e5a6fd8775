"""What the headings and the lines say of curves whose shape is known."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

import pdpreport
from pdpreport.render.blocks import Table, walk
from pdpreport.topics.curves.charts import drivers
from pdpreport.topics.curves.section import features_section
from pdpreport.topics.curves.words import drivers_heading, headline
from pdpreport.topics.numbers import percent, rounded, value_text
from tests.support import feature_row, messages, normal_frame

ROWS = pd.DataFrame({"x": np.arange(21)})


def heading(report, name):
    return headline(report._review.readings[name], report._review)


@pytest.mark.parametrize(
    ("curve", "shape", "words"),
    [
        (lambda x: 0 * x + 3, "flat", "no effect"),
        (lambda x: 100 - 2 * x, "linear", "prediction falls from 100 to 60"),
        (lambda x: x**4 / 1600, "increasing", "prediction rises from 0 to 100"),
        (lambda x: 100 * 0.7**x, "decreasing", "prediction falls from 100 to 0"),
        (lambda x: 50.0 * (x > 7), "step", "prediction rises from 0 to 50"),
        (lambda x: 100 - (x - 10) ** 2, "peak", "prediction rises from 0 to 100, then falls to 0"),
        (lambda x: (x - 12) ** 2, "valley", "prediction falls from 144 to 0, then rises to 64"),
        (
            lambda x: 25 * (x % 5),
            "irregular",
            "prediction moves up and down, between 0 (at 0) and 100 (at 4)",
        ),
        (lambda x: 5 * x - 15 * (x == 9), "increasing", "prediction mostly rises from 0 to 100"),
    ],
)
def test_shapes_and_their_headings(curve, shape, words):
    report = pdpreport.explain(lambda rows: curve(rows["x"].to_numpy(dtype=float)), ROWS)
    assert (feature_row(report, "x")["shape"], heading(report, "x")) == (shape, f"x: {words}")


def test_labels_units_levels_and_the_missing_value():
    rows = pd.DataFrame({"age": [10, 20, 30, np.nan] * 12, "town": ["a", "b", "c"] * 16})
    config = {"features": {"age": {"label": "driver age", "unit": "years"}}}
    report = pdpreport.explain(
        lambda rows: rows["age"].fillna(0) * 2 + (rows["town"] == "b") * 30, rows, config=config
    )
    assert feature_row(report, "age")["summary"] == (
        "Driver age: prediction rises from 30 to 70; 10 when missing. "
        "It is 30 at 10 years and 70 at 30 years. The curve is at 10 when missing."
    )
    assert heading(report, "town") == "Town: prediction runs from 30 for a to 60 for b"
    assert drivers_heading(report._review) == "Driver age and town matter most to the prediction"


def test_an_effect_at_rare_values_is_not_called_none_and_makes_no_headline():
    report = pdpreport.explain(lambda rows: 10.0 * (rows["a"] > 2.2) + rows["b"], normal_frame(1000, "ab"))
    assert heading(report, "a") == "a: no effect, except at rare values"
    assert "it reaches 10" in messages(report, "undrawn-effect")
    assert [chart.title[0] for chart in drivers(report._review).blocks] == ["b"]


def test_a_high_that_the_curve_later_passes_says_so():
    report = pdpreport.explain(
        lambda rows: np.where(rows.a > 2, 1.5, np.sin(2 * rows.a.clip(-0.8))), normal_frame(1000, "a")
    )
    assert heading(report, "a").endswith("to 1.00, then falls to 0.11, and goes higher at rare values")
    assert "it reaches 1.50 at 2" in feature_row(report, "a")["summary"]


def test_a_large_effect_between_two_grid_points_is_in_the_heading():
    rows = pd.DataFrame({"x": np.arange(100)})
    report = pdpreport.explain(lambda rows: 50.0 * rows.x.between(30, 40), rows, grid_points=3)
    assert heading(report, "x") == "x: prediction rises from 0 to 50, then falls to 0"


def test_a_level_of_five_rows_makes_no_headline():
    rows = pd.DataFrame({"g": ["a", "b"] * 50 + ["rare"] * 5})
    report = pdpreport.explain(lambda rows: rows.g.map({"a": 10, "b": 40, "rare": 900}), rows)
    assert (
        heading(report, "g") == "g: prediction runs from 10 for a to 40 for b, and goes higher at rare levels"
    )


def test_a_relativity_on_ten_claims_makes_no_headline():
    rows = pd.DataFrame({"g": ["a", "b"] * 1000 + ["bus"] * 40, "years": 1.0})
    claims = np.r_[np.arange(2000) % 20 < 3, np.arange(40) < 10].astype(int)
    report = pdpreport.explain(
        lambda rows: rows.g.map({"a": 0.2, "b": 0.1, "bus": 0.25}),
        rows,
        claims,
        exposure="years",
        scale="relativity",
    )
    assert heading(report, "g").startswith("g: relativity runs from 0.50 for b to 1.00 for a")


def test_an_effect_that_the_refits_do_not_confirm_says_so_wherever_it_is_stated():
    rows = normal_frame(300, ["real", "noise"])
    y = 0.5 * rows["real"] + 0.03 * rows["noise"] + normal_frame(300, "n", 1)["n"]
    report = pdpreport.explain(LinearRegression().fit(rows, y), rows, y, refits=6, grid_points=6)
    assert "unconfirmed" not in heading(report, "real")
    assert heading(report, "noise").endswith("(unconfirmed by refits)")
    assert "noise has rises or falls" in messages(report, "turns-unconfirmed")
    assert ["unconfirmed" in chart.title for chart in drivers(report._review).blocks] == [False, True]


def test_opposite_effects_are_not_called_none():
    rows = normal_frame(200, "a").assign(side=[1, -1] * 100)
    report = pdpreport.explain(lambda rows: rows.a * rows.side, rows)
    assert heading(report, "a") == "a: prediction rises for 50% of rows and falls for 50%"
    assert "hides opposite effects" in messages(report, "opposite-effects")


def test_a_constant_model_is_the_first_finding():
    report = pdpreport.explain(lambda rows: rows["x"] * 0, ROWS)
    assert report.table("findings")["code"][0] == "constant-prediction"
    assert not drivers(report._review).blocks


def test_small_probabilities_keep_their_digits():
    rows = pd.DataFrame({"g": ["x", "y"] * 150})
    report = pdpreport.explain(lambda rows: 0.0097 + 0.3 * (rows.g == "y"), rows, class_names=["no", "yes"])
    assert heading(report, "g") == "g: probability of yes runs from 0.97% for x to 31% for y"


def test_the_table_at_full_detail_has_the_high_that_the_heading_quotes():
    report = pdpreport.explain(lambda rows: 500 - 10 * (rows["x"] - 8).abs(), ROWS)
    table = next(
        block for block in walk([features_section(report._review, "full")]) if isinstance(block, Table)
    )
    assert heading(report, "x") == "x: prediction rises from 420 to 500, then falls to 380"
    assert {("0", "420"), ("8", "500"), ("20", "380")} <= set(table.rows)


def test_number_formats():
    shares = [percent(share) for share in (0, 0.001, 0.456, 0.999, 1)]
    assert shares == ["0%", "under 1%", "46%", "over 99%", "100%"]
    assert [rounded(*case) for case in ((-0.0001, -2), (-1.5, -2), (206_855, 3))] == [
        "0.00",
        "−1.50",
        "207,000",
    ]
    cases = [(1.234e-10, 1e-10), (2007, 2), (1e15 + 20, 100), (37.8812, 0.6), (0.30000000000000004, 1)]
    texts = [value_text(value, "numeric", span) for value, span in cases]
    assert texts == ["1.23e−10", "2007", "1.00000000000002e15", "37.88", "0.3"]
    levels = [value_text(level, "categorical") for level in (None, "missing", "", 2.0)]
    assert levels == ["missing", '"missing"', '""', "2"]
