import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pdpreport
from pdpreport.topics.numbers import percent, rounded, value_text
from tests.support import feature_row, html_text, messages, normal_frame

ROWS = pd.DataFrame({"x": np.arange(21)})


def described(curve, **more):
    return feature_row(
        pdpreport.explain(lambda rows: curve(rows["x"].to_numpy(dtype=float)), ROWS, **more), "x"
    )


@pytest.mark.parametrize(
    ("curve", "shape", "words"),
    [
        (lambda x: 0 * x + 3, "flat", "stays at 3.000"),
        (lambda x: 100 - 2 * x, "linear", "falls at a steady rate from 100 to 60"),
        (lambda x: x**4 / 1600, "increasing", "rises from 0 to 100, mostly after 14"),
        (lambda x: 100 * 0.7**x, "decreasing", "falls from 100 to 0, mostly up to 4"),
        (lambda x: 50.0 * (x > 7), "step", "steps up from 0 to 50, mostly between 7 and 8"),
        (lambda x: 100 - (x - 10) ** 2, "peak", "rises from 0 to a peak of 100 at 10, then falls to 0"),
        (lambda x: (x - 12) ** 2, "valley", "falls from 144 to a low of 0 at 12, then rises to 64"),
        (lambda x: 25 * (x % 5), "irregular", "moves up and down, between 0 (at 0) and 100 (at 4)"),
        (lambda x: 5 * x - 15 * (x == 9), "increasing", "rises from 0 to 100, with reversals of up to 10"),
    ],
)
def test_shapes_and_their_sentences(curve, shape, words):
    row = described(curve)
    assert row["shape"] == shape
    assert row["summary"] == f"As x goes from 0 to 20, the average prediction {words}."


@pytest.mark.slow
@given(st.lists(st.integers(-40, 60), min_size=21, max_size=21))
def test_every_claim_of_a_sentence_holds_for_its_curve(steps):
    y = np.cumsum(steps).astype(float)
    sentence = described(lambda x: y[x.astype(int)])["summary"].replace("−", "-")

    def numbers(pattern):
        found = re.search(pattern.replace("#", r"(-?\d+(?:\.\d+)?)"), sentence)
        return found and [float(number) for number in found.groups()]

    claims = 0
    for verb, sign in (("(?:rises|steps up)", 1), ("(?:falls|steps down)", -1)):
        if ends := numbers(f"prediction {verb}(?: at a steady rate)? from # to #"):
            claims += 1
            assert ends == [y[0], y[-1]]
            assert sign * (y[-1] - y[0]) > 0
            reversal = (np.maximum.accumulate(sign * y) - sign * y).max()
            assert (numbers("reversals of up to #") or [0]) == [reversal]
    for pattern, extreme in (("peak of # at #", y.max()), ("low of # at #", y.min())):
        if turn := numbers(pattern):
            claims += 1
            assert turn[0] == y[int(turn[1])] == extreme
    if ends := numbers(r"between # \(at #\) and # \(at #\)"):
        claims += 1
        assert [ends[0], ends[2]] == [y[int(ends[1])], y[int(ends[3])]] == [y.min(), y.max()]
    if level := numbers("stays at #"):
        claims += 1
        assert set(y) == set(level)
    for pattern, before, after in (
        ("mostly between # and #", [], []),
        ("mostly up to #", [0], []),
        ("mostly after #", [], [20]),
    ):
        if stretch := numbers(pattern):
            start, end = map(int, before + stretch + after)
            assert (y[end] - y[start]) / (y[-1] - y[0]) >= 0.7 - 1e-9
    assert claims == 1, sentence


def test_labels_units_levels_and_the_missing_value():
    rows = pd.DataFrame({"age": [10, 20, 30, np.nan] * 9, "town": ["a", "b", "c"] * 12})
    config = {"features": {"age": {"label": "driver age", "unit": "years"}}}
    report = pdpreport.explain(
        lambda rows: rows["age"].fillna(0) * 2 + (rows["town"] == "b") * 30, rows, config=config
    )
    assert feature_row(report, "age")["summary"] == (
        "As driver age goes from 10 to 30 years, the average prediction rises at a steady rate "
        "from 30 to 70. "
        "When driver age is missing, it is 10."
    )
    assert (
        feature_row(report, "town")["summary"]
        == "The average prediction runs from 30 when town is a to 60 when it is b."
    )


def test_an_effect_outside_the_drawn_range_is_not_called_flat(tmp_path):
    report = pdpreport.explain(lambda rows: 10.0 * (rows["a"] > 2.2) + rows["b"], normal_frame(1000, "ab"))
    assert "goes further at values that are not drawn" in feature_row(report, "a")["summary"]
    assert "outside its chart" in messages(report, "undrawn-effect")
    assert "flat where drawn" in html_text(report, tmp_path)


def test_findings_about_the_fit_and_a_constant_model():
    rows = normal_frame(300, "ab")
    assert "Check that the target" in messages(
        pdpreport.explain(lambda rows: rows["a"], rows, rows["a"] + 9), "fit-gap"
    )
    assert not messages(pdpreport.explain(lambda rows: rows["a"], rows, rows["a"] + rows["b"]), "fit-gap")
    assert (
        pdpreport.explain(lambda rows: rows["a"] * 0, rows).table("findings")["code"][0]
        == "constant-prediction"
    )


def test_number_formats():
    assert [percent(share) for share in (0, 0.001, 0.456, 0.999, 1)] == [
        "0%",
        "under 1%",
        "46%",
        "over 99%",
        "100%",
    ]
    assert [rounded(*case) for case in ((-0.0001, -2), (-1.5, -2), (206_855, 3))] == [
        "0.00",
        "−1.50",
        "207,000",
    ]
    cases = [(1.234e-10, 1e-10), (2007, 2), (1e15 + 20, 100), (37.8812, 0.6), (0.30000000000000004, 1)]
    assert [value_text(value, "numeric", span) for value, span in cases] == [
        "1.23e−10",
        "2007",
        "1.00000000000002e15",
        "37.88",
        "0.3",
    ]
    assert [value_text(level, "categorical") for level in (None, "missing", "", 2.0)] == [
        "missing",
        '"missing"',
        '""',
        "2",
    ]


def test_the_table_beside_a_curve_has_the_peak_that_its_sentence_quotes(tmp_path):
    report = pdpreport.explain(lambda rows: 500 - 10 * (rows["x"] - 8).abs(), ROWS)
    text = html_text(report, tmp_path, detail="full")
    assert "of the 21 values drawn" in text
    assert "a peak of 500 at 8" in text
    table = re.search(r"Value Average ((?:\d+ \d+ )+)", text)[1].split()
    assert {("0", "420"), ("8", "500"), ("20", "380")} <= set(zip(table[::2], table[1::2], strict=True))


def test_a_few_heavy_rows_do_not_make_an_unbiased_model_look_off():
    for seed in range(10):
        rows, weights = (
            normal_frame(2_000, "ab", seed),
            np.random.default_rng(99 - seed).lognormal(0, 2.5, 2_000),
        )
        settings = {"features": "a", "grid_points": 2, "rows": 5}
        fair = pdpreport.explain(
            lambda rows: rows["a"] / 9, rows, rows["a"] / 9 + rows["b"], weights, **settings
        )
        assert not messages(fair, "fit-gap")
    assert messages(
        pdpreport.explain(lambda rows: rows["a"] + 5, rows, rows["b"], weights, **settings), "fit-gap"
    )
