"""Each chart's lines, bands and bars, read back from its SVG by its own axis labels, against the results."""

import base64
import html
import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression

import pdpreport
from pdpreport.render.charts import looks
from pdpreport.render.charts.labels import fitted_labels
from tests.support import normal_frame, rows_of, stored

BAND, EDGE = looks.tint(looks.BLUE, 0.22), looks.tint(looks.BLUE, 0.6)
TEXT_DROP = 0.85 * 72 / 25.4  # from the middle of a label to its baseline


class Drawn:
    def __init__(self, page, alt):
        (source,) = re.findall(rf'base64,([^"]+)" alt="{re.escape(alt)}', page)
        elements = list(ElementTree.fromstring(base64.b64decode(source)))
        self.paths = [each.attrib for each in elements if each.tag.endswith("path")]
        self.texts = [(each.text, each.attrib) for each in elements if each.tag.endswith("text")]

    def labels(self, anchor):
        """The numbers with this alignment: value, x and y."""
        found = [
            (text.replace("−", "-").removesuffix("%"), at)
            for text, at in self.texts
            if at.get("text-anchor") == anchor
        ]
        numbers = [(text, at) for text, at in found if re.fullmatch(r"-?[\d.]+", text)]
        return np.array([(float(text), float(at["x"]), float(at["y"]) - TEXT_DROP) for text, at in numbers])

    def x(self, across):
        ticks = self.labels("middle")
        ticks = ticks[1:-1] if len(ticks) > 3 else ticks  # a label at the edge may have been moved inwards
        return np.polyval(np.polyfit(ticks[:, 1], ticks[:, 0], 1), across)

    def y(self, down):
        ticks = self.labels("end")
        return np.polyval(np.polyfit(ticks[:, 2], ticks[:, 0], 1), down)

    def shapes(self, **style):
        """The points of each line or polygon of this style."""
        wanted = {name.replace("_", "-"): value for name, value in style.items()}
        outlines = "".join(path["d"] for path in self.paths if wanted.items() <= path.items())
        numbers = (re.findall(r"-?[\d.]+", outline) for outline in outlines.split("M")[1:])
        return [np.array(each, dtype=float).reshape(-1, 2) for each in numbers]

    def centres(self, **style):
        return np.array([(shape.min(axis=0) + shape.max(axis=0)) / 2 for shape in self.shapes(**style)])


@pytest.fixture(scope="module")
def page(report):
    return html.unescape(report._repr_html_())


@pytest.fixture(scope="module")
def results(report, tmp_path_factory):
    return stored(report, tmp_path_factory.mktemp("charts"))["explanation"]


def close(found, expected):
    expected = np.asarray(expected, dtype=float)
    assert np.ptp(expected) > 0
    assert_allclose(found, expected, rtol=0, atol=0.003 * np.ptp(expected))


def feature(results, name):
    return next(each for each in results["features"] if each["name"] == name)


def test_a_curve_and_its_missing_value(page, report):
    chart, curve = (
        Drawn(page, "Partial dependence of the prediction on weight"),
        rows_of(report, "pd", "weight"),
    )
    (line,) = chart.shapes(stroke=looks.BLUE, stroke_width="1.7")
    close(chart.x(line[:, 0]), curve["value"][:-1])
    aside = chart.centres(stroke=looks.BLUE, stroke_linecap="round")[-1]
    close(chart.y([*line[:, 1], aside[1]]), curve["pd"])
    assert aside[0] == pytest.approx(float(dict(chart.texts)["missing"]["x"]), abs=0.1)


def test_the_bars_are_the_histogram(page, results):
    chart, histogram = (
        Drawn(page, "Partial dependence of the prediction on size"),
        feature(results, "size")["histogram"],
    )
    bars, shares = chart.shapes(fill=looks.BAR), np.array(histogram["shares"])
    heights = np.array([np.ptp(bar[:, 1]) for bar in bars])
    close(heights / heights.max(), shares[shares > 0] / shares.max())
    middles = np.add(histogram["lower"], histogram["upper"])[shares > 0] / 2
    close(chart.x(chart.centres(fill=looks.BAR)[:, 0]), middles)


def test_the_baseline_and_ale_lie_over_the_curve(page, results, report):
    chart = Drawn(page, "Partial dependence of the prediction on size")
    (old,) = chart.shapes(stroke=looks.BASELINE.colour, stroke_width="1.4")
    change = next(each for each in results["comparison"]["changes"] if each["feature"] == "size")
    close(chart.x(old[:, 0]), change["values"])
    close(chart.y(old[:, 1]), change["before"][0])

    (line,) = chart.shapes(stroke=looks.INK, stroke_width="0.7")
    ale = rows_of(report, "ale", "size")
    ale = ale[ale["value"].between(min(change["values"]), max(change["values"]))]
    close(chart.x(line[:, 0]), ale["value"])
    close(chart.y(line[:, 1]) - chart.y(line[0, 1]), ale["ale"] - ale["ale"].iloc[0])


def test_the_shading_covers_just_the_mostly_unlikely_points(page, report):
    chart, spread = (
        Drawn(page, "Partial dependence of the prediction on size"),
        rows_of(report, "spread", "size"),
    )
    stretches = [chart.x([box[:, 0].min(), box[:, 0].max()]) for box in chart.shapes(fill=looks.PALE_AMBER)]
    shaded = [any(low < value < high for low, high in stretches) for value in spread["value"]]
    assert any(shaded)
    assert shaded == list(spread["unlikely_share"] > 0.5)


def test_each_level_has_its_point_its_spread_and_its_bar(page, report, results):
    chart, spread = (
        Drawn(page, "Partial dependence of the prediction on colour"),
        rows_of(report, "spread", "colour"),
    )
    heights = [float(dict(chart.texts)[level]["y"]) - TEXT_DROP for level in spread["value"]]
    points = chart.centres(stroke=looks.BLUE)
    close(points[:, 1], heights)
    spans = chart.centres(stroke=EDGE)[:, 0].reshape(-1, 2)
    expected = np.c_[rows_of(report, "pd", "colour")["pd"], spread[["low", "high"]]]
    close(chart.x(np.c_[points[:, 0], spans]), expected)
    lengths = np.array([np.ptp(bar[:, 0]) for bar in chart.shapes(fill=looks.BAR)])
    shares = np.array(feature(results, "colour")["histogram"]["shares"])[np.argsort(heights)]
    assert_allclose(lengths / lengths.sum(), shares, atol=1e-3)


def test_a_groups_line(page, report):
    chart = Drawn(page, "Cluster A moved through")
    (line,) = chart.shapes(stroke=looks.BLUE, stroke_width="1.7")
    close(chart.y(line[:, 1]), report.table("groups").groupby("step")["pd"].first())


def test_a_pair_has_a_line_for_each_level(page, report):
    chart, cells = Drawn(page, "Average prediction by size and colour"), report.table("pairs")
    cells = cells.query("feature_a == 'size' and feature_b == 'colour' and supported")
    by_effect = rows_of(report, "pd", "colour").sort_values("pd", ascending=False, kind="stable")["value"]
    for look, level in zip(looks.SERIES, map(cells.groupby("value_b").get_group, by_effect), strict=False):
        line = np.vstack(chart.shapes(stroke=look.colour, stroke_width="1.7"))
        close(chart.x(line[:, 0]), level["value_a"])
        close(chart.y(line[:, 1]), level["pd"])


def test_each_cell_of_a_map_has_the_shade_that_its_key_gives():
    report = pdpreport.explain(
        lambda rows: rows["a"] * (rows["b"] + 1), normal_frame(400, "ab"), grid_points=7
    )
    chart, cells = (
        Drawn(html.unescape(report._repr_html_()), "Average prediction by a and b"),
        report.table("pairs"),
    )
    edges = [-np.inf, *chart.labels("start")[:, 0], np.inf]
    key = [
        path["fill"] for path in chart.paths if path.get("fill", "none") != "none" and "stroke" not in path
    ]
    assert len(key) == len(edges) - 1
    drawn = 0
    for shade, colour in enumerate(key):
        for across, down in chart.centres(fill=colour, stroke=colour):
            gaps = np.hypot(cells["value_a"] - chart.x(across), cells["value_b"] - chart.y(down))
            assert edges[shade] <= cells["pd"][gaps.idxmin()] <= edges[shade + 1]
            drawn += 1
    assert drawn == cells["supported"].sum() > 30


def test_the_dotted_edges_are_the_spread(page, report):
    chart, spread = (
        Drawn(page, "Partial dependence of the prediction on size"),
        rows_of(report, "spread", "size"),
    )
    low, high = chart.shapes(stroke=EDGE, stroke_width="0.6")
    close(chart.y([*low[:, 1], *high[:, 1]]), [*spread["low"], *spread["high"]])
    close(chart.x(low[:, 0]), spread["value"])
    assert not chart.shapes(fill=BAND)


def test_the_failed_stretch_is_marked(page, results):
    chart, (trial,) = Drawn(page, "Partial dependence of the prediction on size"), results["trials"]
    (bracket,) = chart.shapes(stroke=looks.RED, stroke_width="1.3")
    close(chart.x(bracket[[0, -1], 0]), [trial["start"], trial["end"]])


def test_bins_show_predictions_and_actuals_with_their_intervals(page, report):
    chart, bins = (
        Drawn(page, "Mean prediction of the real rows, by bin of size"),
        rows_of(report, "actuals", "size"),
    )
    (line,) = chart.shapes(stroke=looks.PREDICTED.colour, stroke_width="0.8")
    close(chart.x(line[:, 0]), (bins["lower"] + bins["upper"]) / 2)
    close(chart.y(line[:, 1]), bins["predicted"])
    whiskers = np.array(chart.shapes(stroke=looks.tint(looks.ACTUAL.colour, 0.55)))[:, :, 1]
    close(chart.y(whiskers), bins[["actual_low", "actual_high"]])
    close(chart.y(chart.centres(stroke=looks.ACTUAL.colour)[:, 1]), bins["actual"])


def test_a_band_from_refits_and_a_challengers_curve_read_as_percentages():
    rows = normal_frame(200, "ab")
    y = rows["a"] + normal_frame(200, "n", 1)["n"] > 0
    given = {
        "refits": 4,
        "challengers": {"other": lambda rows: 1 / (1 + np.exp(-rows["a"] / 2))},
        "grid_points": 15,
    }
    report = pdpreport.explain(LogisticRegression().fit(rows, y), rows, y, **given)
    page, curve, band = (
        html.unescape(report._repr_html_()),
        rows_of(report, "pd", "a"),
        rows_of(report, "uncertainty", "a"),
    )
    chart, level = (
        Drawn(page, "Partial dependence of the predicted probability of class True on a"),
        curve["pd"] - band["centred"],
    )
    (outline,) = chart.shapes(fill=BAND)
    close(
        chart.y(outline[:, 1]), 100 * np.clip([*(band["low"] + level), *(band["high"] + level)[::-1]], 0, 1)
    )
    beside = Drawn(page, "The curve of a, beside")
    (line,) = beside.shapes(stroke=looks.SERIES[1].colour, stroke_width="1.7")
    close(beside.y(line[:, 1]), 100 * rows_of(report, "compared", "a")["pd"])


@pytest.mark.parametrize(
    "levels",
    [
        ["< 0 DM", "0 - 99 DM", "100–500", "501 to 1,000", "> 1,000", "unknown"],
        ["strong", "middling", "weak"],
    ],
)
def test_levels_go_by_their_numbers_or_else_by_effect(levels):
    rows = pd.DataFrame({"g": levels * 20})
    effects = {"strong": 3, "middling": 2, "weak": 1}
    report = pdpreport.explain(lambda rows: rows["g"].map(lambda level: effects.get(level, len(level))), rows)
    texts = Drawn(html.unescape(report._repr_html_()), "Partial dependence of the prediction on g").texts
    assert sorted(levels, key=lambda level: float(dict(texts)[level]["y"])) == levels


def test_a_long_label_is_broken_between_words_or_given_in_a_key():
    long = "x" * 40
    assert fitted_labels(["short", "building society savings or life insurance", long], 26) == (
        ["short", "building society savings\nor life insurance", "[A]"],
        f"[A] {long}",
    )
