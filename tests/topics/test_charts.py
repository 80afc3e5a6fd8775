"""Each feature's charts, read back from their Axes, against the report's tables."""

import io
import logging
import subprocess
import sys
from base64 import b64encode
from xml.etree import ElementTree

import matplotlib.style
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from numpy.testing import assert_allclose
from PIL import Image
from scipy.stats import binomtest
from sklearn.linear_model import LogisticRegression

import pdpreport
from pdpreport.render import colours, figures
from pdpreport.render.blocks import Card, Chart, Index, Table, plain_text, walk
from pdpreport.topics.axes import overlay_chart, short, wrapped
from pdpreport.topics.curves.charts import drivers
from pdpreport.topics.curves.overview import overview_section
from pdpreport.topics.curves.section import features_section
from tests.support import library, normal_frame, rows_of


def card_of(report, name, detail="standard"):
    blocks = walk([features_section(report._review, detail)])
    return next(
        block for block in blocks if isinstance(block, Card) and block.anchor == report._review.anchor(name)
    )


def charts_in(*blocks):
    return [block for block in walk(blocks) if isinstance(block, Chart)]


def drawn(report, name, detail="standard"):
    return [figures.figure_of(chart).axes[0] for chart in charts_in(card_of(report, name, detail))]


def lines_in(ax, colour):
    return [line for line in ax.lines if to_hex(line.get_color()) == colour]


def patches_in(ax, colour):
    return [patch for patch in ax.patches if to_hex(patch.get_facecolor()) == colour]


def texts(ax):
    return [text.get_text() for text in ax.texts]


def test_the_bars_are_the_histogram(report):
    ax, histogram = drawn(report, "size")[0], report._review.labels.features["size"].histogram
    corners = patches_in(ax, colours.BAR)[0].get_xy()[:-1].reshape(-1, 4, 2)
    shares = np.array(histogram.shares)
    assert_allclose(corners[:, 1, 1] / corners[:, 1, 1].max(), shares[shares > 0] / shares.max())
    assert_allclose(
        corners[:, :, 0].mean(axis=1), np.add(histogram.lower, histogram.upper)[shares > 0] / 2, atol=1e-9
    )


def test_the_baseline_lies_under_the_curve_and_both_are_named(report):
    ax, change = drawn(report, "size")[0], report._review.explanation.comparison.changes[0]
    (old,) = lines_in(ax, colours.GREY)
    assert_allclose(np.interp(change.values, *old.get_data()), change.before[0])
    assert {"Version 2", "Baseline"} <= set(texts(ax))


def test_the_shading_covers_just_the_mostly_unlikely_points(report):
    ax, spread = drawn(report, "size")[0], rows_of(report, "spread", "size")
    boxes = [
        patch.get_window_extent().transformed(ax.transData.inverted())
        for patch in patches_in(ax, colours.PALE_AMBER)
    ]
    shaded = [any(box.x0 - 1e-9 <= value <= box.x1 + 1e-9 for box in boxes) for value in spread["value"]]
    assert any(shaded)
    assert shaded == list(spread["unlikely_share"] > 0.5)
    assert "unlikely rows" in map(str.strip, texts(ax))


def test_the_rows_spread_is_drawn_at_full_detail_only(report):
    assert not lines_in(drawn(report, "size")[0], colours.MUTED)
    low, high = lines_in(drawn(report, "size", "full")[0], colours.MUTED)[-2:]
    assert_allclose(
        np.c_[low.get_ydata(), high.get_ydata()], rows_of(report, "spread", "size")[["low", "high"]]
    )


def test_ale_is_drawn_only_where_it_tells_another_story():
    rows = normal_frame(400, "ab").assign(b=lambda rows: rows.a + 0.4 * rows.b)
    assert "ALE" not in texts(drawn(pdpreport.explain(lambda rows: rows.a + rows.b, rows), "a")[0])
    report = pdpreport.explain(lambda rows: rows.a * rows.b, rows)
    ax, ale = drawn(report, "a")[0], rows_of(report, "ale", "a")
    x, y = lines_in(ax, colours.INK)[0].get_data()
    assert "ALE" in texts(ax)
    assert_allclose(np.diff(y), np.diff(np.interp(x, ale["value"].astype(float), ale["ale"])), atol=1e-9)


@pytest.mark.parametrize("name", ["size", "colour"])
def test_actuals_stand_beside_the_curve_on_the_same_scale(name):
    rows = normal_frame(400, ["size", "y"]).assign(colour=["red", "green", "blue", "red"] * 100)
    effects = {"blue": 2, "green": 1, "red": 0}
    y = rows.pop("y") + rows["size"] + rows["colour"].map(effects)
    report = pdpreport.explain(lambda rows: rows["size"] + rows["colour"].map(effects), rows, y, bins=6)
    (curve, beside), bins = drawn(report, name), rows_of(report, "actuals", name)
    assert curve.get_ylim() == beside.get_ylim()
    assert_allclose(curve.bbox.intervaly, beside.bbox.intervaly)
    whiskers, actual, *_ = lines_in(beside, colours.ORANGE)
    along, quantity = (1, 0) if name == "colour" else (0, 1)
    assert_allclose(lines_in(beside, colours.INK)[0].get_data()[quantity], bins["predicted"])
    assert_allclose(actual.get_data()[quantity], bins["actual"])
    assert_allclose(whiskers.get_data()[quantity].reshape(-1, 3)[:, :2], bins[["actual_low", "actual_high"]])
    if name == "size":
        assert_allclose(actual.get_data()[along], (bins["lower"] + bins["upper"]).astype(float) / 2)
    else:
        assert curve.get_xlim() == beside.get_xlim()
        assert [curve.get_yticklabels()[int(row)].get_text() for row in actual.get_ydata()] == list(
            bins["level"]
        )


@pytest.mark.parametrize("values", [400, 16])
def test_small_bins_are_pooled_into_the_means_of_their_rows(values):
    rows, random = pd.DataFrame({"a": np.arange(400) % values}), np.random.default_rng(0)
    y = random.uniform(size=400) < 0.3 + 0.4 * rows.a / values
    report = pdpreport.explain(
        lambda rows: 0.3 + 0.4 * rows.a / values, rows, y * 1, class_names=["no", "yes"]
    )
    sizes = [int(row[1]) for row in charts_in(card_of(report, "a"))[1].values.rows]
    whiskers, actual, *_ = lines_in(drawn(report, "a")[1], colours.ORANGE)
    bands = np.split(y.to_numpy()[rows.a.argsort()], np.cumsum(sizes)[:-1])
    assert 5 <= len(sizes) <= 8
    assert_allclose(actual.get_ydata(), [band.mean() for band in bands])
    wilson = [binomtest(band.sum(), len(band)).proportion_ci(method="wilson") for band in bands]
    assert_allclose(whiskers.get_ydata().reshape(-1, 3)[:, :2], wilson, atol=0.025)


def test_held_out_actuals_and_the_band_from_refits():
    rows, later = normal_frame(200, "ab"), normal_frame(300, "ab", 2)
    y, y_later = (table.a + normal_frame(len(table), "n", 1).n > 0 for table in (rows, later))
    given = {
        "refits": 4,
        "grid_points": 9,
        "samples": {"test": (later, y_later)},
        "data_role": "train",
        "bins": 4,
    }
    report = pdpreport.explain(LogisticRegression().fit(rows, y), rows, y, **given)
    (curve, beside), band = drawn(report, "a"), rows_of(report, "uncertainty", "a")
    level = rows_of(report, "pd", "a")["pd"] - band["centred"]
    edges = np.clip([*(band["low"] + level), *(band["high"] + level)[::-1]], 0, 1)
    assert_allclose(patches_in(curve, colours.BLUE)[0].get_xy()[:-1, 1], edges)
    held_out = rows_of(report, "actuals", "a").query("name == 'test'")
    assert_allclose(lines_in(beside, colours.ORANGE)[1].get_ydata(), held_out["actual"])
    assert "test" in beside.get_title("left")
    assert all(0 <= float(label.get_text().removesuffix("%")) <= 100 for label in curve.get_yticklabels())


@pytest.mark.parametrize(
    ("where", "rows"), [(0.4, 150), (0.4, 3000), (2.4, 3000)], ids=["between", "unstored", "tail"]
)
def test_a_narrow_dip_is_drawn_to_scale_and_the_heading_allows_for_it(where, rows):
    table = normal_frame(rows, "a")
    place = table.a[(table.a - where).abs().idxmin()]
    config = {"features": {"a": {"expect": "increasing", "holds_for": "average"}}}
    report = pdpreport.explain(
        lambda rows: rows.a - 0.5 * (rows.a == place), table, config=config, grid_points=5
    )
    ax, (trial,) = drawn(report, "a")[0], report._review.explanation.trials
    arrows = [[text.xyann, text.xy] for text in ax.texts if getattr(text, "arrow_patch", None)]
    (start, *_, end) = arrows[0] if arrows else lines_in(ax, colours.RED)[0].get_xydata()
    assert (start[0], end[0]) == (trial.start, place)
    assert start[1] - end[1] == pytest.approx(trial.violation)
    assert ax.viewLim.contains(*start)
    assert ax.viewLim.contains(*end)
    assert "mostly rises" in card_of(report, "a").heading


def test_a_far_tail_is_squeezed_and_says_where_it_ends():
    rows = pd.DataFrame({"a": [*range(400), *[90_000] * 6]})
    ax = drawn(pdpreport.explain(lambda rows: np.log1p(rows.a / 400), rows), "a")[0]
    grid_end, far = ax.transData.transform([(380, 0), (90_000, 0)])[:, 0] - ax.bbox.x0
    assert 0.5 < grid_end / ax.bbox.width < far / ax.bbox.width < 1
    assert [label.get_text() for label in ax.get_xticklabels(minor=True)] == ["90,000"]


@pytest.mark.parametrize(
    "levels",
    [
        ["< 0 DM", "0 - 99 DM", "100–500", "501 to 1,000", "> 1,000", "unknown"],
        ["strong", "middling", "weak"],
    ],
)
def test_levels_go_by_their_numbers_or_else_by_effect(levels):
    rows, effects = pd.DataFrame({"g": levels * 20}), {"strong": 3, "middling": 2, "weak": 1}
    report = pdpreport.explain(lambda rows: rows["g"].map(lambda level: effects.get(level, len(level))), rows)
    assert [label.get_text() for label in drawn(report, "g")[0].get_yticklabels()] == levels


def test_a_long_label_is_broken_between_words_and_keeps_its_end():
    assert (
        wrapped("building society savings or life insurance", 26)
        == "building society savings\nor life insurance"
    )
    names = [short(f"{'x' * 3000} {end}", 20) for end in ("north", "south")]
    assert [name[-5:] for name in names] == ["north", "south"]
    assert max(map(len, names)) < 25


def test_hostile_labels_are_harmless(caplog):
    levels = ["x" * 3000, "$a$$b$", "bell\x07", "東京都港区", "</text><script>", "_under"]
    rows = normal_frame(120, "b").assign(**{"$\\g$ \x01": levels * 20})
    report = pdpreport.explain(lambda rows: rows.iloc[:, 1].str.len().clip(0, 20) + rows.b, rows, rows.b)
    found = [*charts_in(features_section(report._review, "standard")), *drivers(report._review).blocks]
    pictures = [figures.svg(chart) for chart in found]
    shown = {text for picture in pictures for text in ElementTree.fromstring(picture).itertext()}
    assert {"$a$$b$", "bell\\x07", "東京都港区", "</text><script>", "_under", "$\\g$ \\x01"} <= shown
    assert max(map(len, shown)) < 80
    with caplog.at_level(logging.WARNING, "weasyprint"):
        images = (
            f'<img src="data:image/svg+xml;base64,{b64encode(picture).decode()}">' for picture in pictures[:2]
        )
        library("weasyprint").HTML(string="".join(images)).write_pdf()
    assert not caplog.records


def test_no_label_is_cut_off_or_overlaps_another_beside_the_axes(report):
    review, feature = report._review, report._review.labels.features["size"]
    curves = [
        (f"a long name for model {number}", feature.curve.values, feature.curve.pd[0]) for number in range(4)
    ]
    overlay = overlay_chart(
        feature, 0, curves, review.labels, "Overlay", mark=(feature.curve.values[-1], "Here")
    )
    for chart in (overlay, *charts_in(features_section(review, "standard")), *drivers(review).blocks):
        with figures._report_style():
            figure = figures.figure_of(chart)
            ax = figure.axes[0]
            box = ax.get_tightbbox()
            named = [text for text in ax.texts if text.get_gid() == "beside"]
            beside = [text.get_window_extent() for text in (*named, *ax.get_xticklabels(which="both"))]
        assert figure.bbox.padded(1).contains(*box.min), chart.title
        assert figure.bbox.padded(1).contains(*box.max), chart.title
        assert all(one.padded(-0.5).count_overlaps(beside) == 1 for one in beside), chart.title
        assert chart.values.rows


def test_the_callers_style_neither_changes_nor_shows(report):
    found = charts_in(card_of(report, "size"), card_of(report, "day"))

    def pictures():
        return [*map(figures.svg, found), figures.png(found[0], 50)]

    plain = pictures()
    loud = {
        "font.size": 30,
        "lines.linewidth": 9,
        "axes.grid": True,
        "svg.fonttype": "path",
        "path.sketch": (1, 99, 2),
    }
    loud |= {
        "text.usetex": True,
        "figure.autolayout": True,
        "savefig.bbox": "tight",
        "timezone": "Asia/Tokyo",
    }
    with matplotlib.style.context("dark_background"), matplotlib.rc_context(loud):
        before = dict(dict.items(matplotlib.rcParams))
        assert pictures() == plain
        assert dict(dict.items(matplotlib.rcParams)) == before
    assert Image.open(io.BytesIO(plain[-1])).width == int(found[0].width / 25.4 * 50)


def test_tables_need_no_matplotlib_and_pages_no_pyplot(report, tmp_path):
    report.save(tmp_path / "in.json", tmp_path / "here.html")
    program = (
        "import sys, pdpreport; report = pdpreport.load('in.json'); report.table('features');"
        "report.table('findings'); assert 'matplotlib' not in sys.modules;"
        "report.save('there.html'); assert 'matplotlib.pyplot' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
    assert (tmp_path / "there.html").read_bytes() == (tmp_path / "here.html").read_bytes()


def test_minor_inputs_get_small_cards_and_idle_ones_share_a_line():
    rows = normal_frame(200, "abcdefghijkl")
    config = {"features": {"i": {"expect": "decreasing"}}}
    report = pdpreport.explain(
        lambda rows: rows.iloc[:, :10] @ np.arange(20, 10, -1), rows, config=config, grid_points=5
    )
    counts = {name: len(charts_in(card_of(report, name))) for name in rows}
    assert (counts["a"], counts["i"], counts["j"], counts["k"], counts["l"]) == (2, 2, 1, 0, 0)
    assert features_section(report._review, "standard").blocks[-1].heading == "2 inputs change no prediction"
    overview = overview_section(report._review, "standard").blocks
    table, index = (next(block for block in overview if isinstance(block, kind)) for kind in (Table, Index))
    on_a_phone = [at for at, column in enumerate(table.columns) if not column.is_minor]
    assert {"i", "Failed"} in [
        {"i", "Failed"} & {plain_text(row[at]) for at in on_a_phone} for row in table.rows
    ]
    assert [link.text for link in index.links] == list(rows)
    leading = [figures.figure_of(chart).axes[0] for chart in drivers(report._review).blocks]
    assert (len(leading), len({ax.get_ylim() for ax in leading})) == (4, 1)
