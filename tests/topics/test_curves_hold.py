"""Over seeded random models, each number in a feature's heading and lines is true, and is on its chart."""

import re
from functools import partial
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest

import pdpreport
from pdpreport.render.blocks import Card, Chart, Lines, plain_text, walk
from pdpreport.render.figures import figure_of
from pdpreport.topics.curves.section import features_section
from tests.support import feature_row, loop_pd, normal_frame, rows_of

NUMBER = r"(-?[\d.,]*\d)"
LEVELS = ["big", "mid", "for free", "rare"]


@pytest.fixture(scope="module", params=range(6))
def run(request):
    seed, random = request.param, np.random.default_rng(request.param)
    rows = normal_frame(300, "abc", seed).assign(
        b=lambda rows: rows.a * random.uniform(0, 2) + rows.b,
        c=lambda rows: rows.c.mask(rows.index % 9 == 0),
        g=random.permutation(np.repeat(LEVELS, [150, 90, 55, 5])),
        sex=lambda rows: np.where(rows.a + random.normal(size=300) > 0, "f", "m"),
    )
    slopes, effects = random.normal(size=4), dict(zip(LEVELS, [*random.normal(size=3), 4], strict=True))
    waves = random.uniform(0.5, 4)

    def model(rows, scale=1.0):
        margin = slopes[0] * rows.a + slopes[1] * np.sin(waves * rows.a) + slopes[2] * rows.b**2 / 3
        margin += scale * slopes[3] * rows.c.fillna(2) * (rows.g == "big") + 2 * (rows.c > 2.1)
        return 1 / (1 + np.exp(seed % 3 - margin - rows.g.map(effects)))

    y, weights = (random.uniform(size=300) < model(rows)) * 1, random.uniform(1, 2, 300) if seed % 2 else None
    settings = {"class_names": ["no", "yes"], "grid_points": 12, "pairs": [], "bins": 6}
    old = pdpreport.explain(partial(model, scale=random.uniform(-1, 0.5)), rows, y, weights, **settings)
    config = {"features": {name: {"expect": "increasing"} for name in "ac"}, "checks": {"max_change": 0.05}}
    report = pdpreport.explain(model, rows, y, weights, baseline=old, config=config, **settings)
    blocks = walk([features_section(report._review, "standard")])
    cards = {block.anchor: block for block in blocks if isinstance(block, Card)}

    def read(name):
        card = cards[report._review.anchor(name)]
        lines = {
            label: plain_text(text).replace("−", "-")
            for block in card.blocks
            if isinstance(block, Lines)
            for label, text in block.lines
        }
        chart = next(block for block in walk([card]) if isinstance(block, Chart))
        return SimpleNamespace(heading=card.heading, lines=lines, ax=figure_of(chart).axes[0], name=name)

    truth = partial(loop_pd, model, rows, weights=weights)
    return SimpleNamespace(
        report=report, rows=rows, model=model, weights=weights, truth=truth, cards=list(map(read, "abcg"))
    )


def claims(pattern, text):
    return re.findall(pattern.replace("#", NUMBER), text)


def slack(figure):
    return 0.5001 * 10 ** -len(figure.partition(".")[2])


def reads_as(figure, number):
    """Whether the figure is the number, to the digits that it shows."""
    return abs(float(figure.replace(",", "")) - number) <= slack(figure)


def is_within(figure, limits):
    return min(limits) - slack(figure) <= float(figure) <= max(limits) + slack(figure)


def test_the_line_is_the_model_and_holds_the_whole_table(run):
    for card in run.cards[:3]:
        (x, y), table = card.ax.lines[0].get_data(), rows_of(run.report, "pd", card.name).dropna()
        np.testing.assert_allclose(y, run.truth(card.name, x), atol=1e-9)
        assert set(table["value"]) <= set(x)
        assert all(card.ax.viewLim.contains(*point) for point in zip(x, y, strict=True))


def test_a_heading_gives_the_lows_and_highs_of_its_line_in_order(run):
    for card in run.cards[:3]:
        course = card.heading.partition(";")[0]
        (x, y), grid = card.ax.lines[0].get_data(), rows_of(run.report, "pd", card.name)["value"].dropna()
        usual, figures = 100 * y[(x >= grid.min()) & (x <= grid.max())], claims("#%", course)
        if "of rows" in course or "of weighted rows" in course or not figures:
            assert np.ptp(usual) < 100 * run.model(run.rows).std() / 3
            continue
        assert reads_as(min(figures, key=float), usual.min())
        assert reads_as(max(figures, key=float), usual.max())
        assert {f"{figure}%" for figure in figures} <= {text.get_text() for text in card.ax.texts}
        if max(100 * y.max() - usual.max(), usual.min() - 100 * y.min()) > np.ptp(usual) / 4:
            assert "at rare values" in course
        verbs = re.findall("rises|falls", course)
        if verbs:
            rest = iter(usual)
            assert all(any(reads_as(figure, point) for point in rest) for figure in figures)
            assert verbs == [
                "rises" if after > before else "falls" for before, after in pairwise(map(float, figures))
            ]
        if len(verbs) == 1 and "mostly" not in course:
            upright = 100 * y * (1 if verbs == ["rises"] else -1)
            assert (np.maximum.accumulate(upright) - upright).max() <= max(map(slack, figures))


def test_the_heading_of_a_category_rests_on_no_thin_level(run):
    card, curve = run.cards[3], 100 * rows_of(run.report, "pd", "g").set_index("value")["pd"]
    ((low, lowest, high, highest),) = claims(r"from #% for “?([\w ]+?)”? to #% for “?([\w ]+)", card.heading)
    solid = curve.drop("rare")
    assert (lowest, highest) == (solid.idxmin(), solid.idxmax())
    assert reads_as(low, solid.min())
    assert reads_as(high, solid.max())
    names = [label.get_text() for label in card.ax.get_yticklabels()]
    np.testing.assert_allclose(100 * card.ax.lines[0].get_xdata(), curve[names])


def test_what_a_line_points_at_is_true_and_lies_within_the_axes(run):
    changes, read = run.report.table("changes").set_index("feature")["max_change"], set()
    for card in run.cards[:3]:
        across, up = card.ax.get_xlim(), np.multiply(card.ax.get_ylim(), 100)
        x, y = card.ax.lines[0].get_data()
        for start, end in claims("between # and #", card.lines.get("Check", "")):
            assert is_within(start, across)
            assert is_within(end, across)
            read.add("Check")
        for size, before, after, value in claims(
            "by # points?, from #% to #%, at #", card.lines.get("Change", "")
        ):
            assert reads_as(size, 100 * changes[card.name])
            assert any(
                reads_as(value, at) and reads_as(after, 100 * point) for at, point in zip(x, y, strict=True)
            )
            assert is_within(before, up)
            read.add("Change")
        for height, value in claims("#% at #", card.lines.get("Extremes", "")):
            ends = [(x[at], 100 * y[at]) for at in (y.argmin(), y.argmax())]
            assert any(reads_as(value, at) and reads_as(height, point) for at, point in ends)
        for height in claims("#% when missing", f"{card.heading} {card.lines.get('Missing', '')}"):
            assert reads_as(height, 100 * rows_of(run.report, "pd", card.name)["pd"].iloc[-1])
            assert is_within(height, up)
            read.add("Missing")
    assert read >= {"Check", "Missing"}


def test_no_effect_is_called_none_and_comes_with_the_real_means(run):
    summary = feature_row(run.report, "sex")["summary"]
    assert summary.startswith("Sex: no effect.")
    (found,) = claims(r"mean prediction is #% for (\w) and #% for (\w)", summary)
    for figure, level in (found[:2], found[2:]):
        own = (run.rows.sex == level).to_numpy()
        mean = np.average(run.model(run.rows[own]), weights=None if run.weights is None else run.weights[own])
        assert reads_as(figure, 100 * mean)
