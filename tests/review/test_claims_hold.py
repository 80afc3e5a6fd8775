"""Over seeded random models, what each kind of sentence claims is so in the results."""

import re
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest

import pdpreport
from pdpreport.render.charts.specs import Chart
from pdpreport.render.blocks import leaves, plain_text, texts_in
from pdpreport.topics.outline import report_sections
from pdpreport.topics.dependence.words import ale_sentence, caveat
from pdpreport.topics.comparisons.words import level_sentence
from pdpreport.topics.interactions.words import regions_sentence
from tests.support import feature_row, loop_pd, messages, normal_frame, rows_of, stored

pytestmark = pytest.mark.slow
NUMBER = r"(-?[\d.,]*\d)"


def random_run(seed):
    random = np.random.default_rng(seed)
    rows = normal_frame(400, "abc", seed).assign(
        b=lambda rows: rows.a * random.uniform(0, 3) + rows.b,
        g=random.choice(["big", "mid", "for free", "rare"], 400, p=[0.5, 0.3, 0.19, 0.01]),
        sex=lambda rows: np.where(rows.a + random.normal(size=400) > 0, "f", "m"),
    )
    slopes, effects = (
        random.normal(size=5),
        dict(zip(["big", "mid", "for free", "rare"], [*random.normal(size=3), 4], strict=True)),
    )

    def model(rows, scale=1.0):
        margin = (
            slopes[0] * rows.a
            + slopes[1] * rows.a * rows.b / 3
            + scale * slopes[2] * rows.c * (rows.g == "big")
        )
        return 1 / (1 + np.exp(2 * seed % 5 - margin - rows.g.map(effects)))

    y = (random.uniform(size=400) < model(rows)) * 1
    settings = {"class_names": ["no", "yes"], "grid_points": 8, "pairs": [], "groups": {"ab": ["a", "b"]}}
    old = pdpreport.explain(partial(model, scale=random.uniform(-1, 3)), rows, y, **settings)
    config = {
        "features": {name: {"expect": "increasing"} for name in "abc"} | {"sex": {"expect": "flat"}},
        "checks": {"max_change": 0.05},
    }
    weights = random.uniform(1, 2, 400) if seed % 2 else None
    return (
        pdpreport.explain(model, rows, y, weights, baseline=old, config=config, by="sex", **settings),
        rows,
        model,
        weights,
    )


@pytest.fixture(scope="module", params=range(8))
def run(request, tmp_path_factory):
    report, rows, model, weights = random_run(request.param)
    folder = tmp_path_factory.mktemp("claims")
    sections = report_sections(report._review, "full")
    text = " ".join(plain_text(each) for section in sections.values() for each in texts_in(section)).replace(
        "−", "-"
    )
    first = " ".join(map(plain_text, texts_in(sections["first_page"])))
    return SimpleNamespace(
        report=report,
        rows=rows,
        model=model,
        weights=weights,
        text=text,
        first=first,
        results=stored(report, folder)["explanation"],
    )


def claims(pattern, text):
    found = re.findall(pattern.replace("#", NUMBER), text)
    assert found, pattern
    return found


def reads_as(figure, number):
    """Whether the figure is the number, to the digits that it shows."""
    return abs(float(figure.replace(",", "")) - number) <= 0.5001 * 10 ** -len(figure.partition(".")[2])


def curve(run, name):
    return rows_of(run.report, "pd", name).set_index("value")["pd"] * 100


def test_the_headline_of_a_category_rests_on_no_thin_level(run):
    ((low, lowest, high, highest),) = claims(
        r"runs from #% when g is “?([\w ]+)”? to #% when it is “?([\w ]+)",
        feature_row(run.report, "g")["summary"],
    )
    solid = curve(run, "g")[run.rows.g.value_counts().loc[lambda counts: counts >= 8].index]
    assert (lowest, highest) == (solid.idxmin(), solid.idxmax())
    assert reads_as(low, solid.min())
    assert reads_as(high, solid.max())


def test_a_flat_curve_comes_with_the_real_means_of_its_levels(run):
    ((*found,),) = claims(
        r"mean prediction is #% for (\w) and #% for (\w)", feature_row(run.report, "sex")["summary"]
    )
    for figure, level in (found[:2], found[2:]):
        own = (run.rows.sex == level).to_numpy()
        assert reads_as(
            figure,
            100
            * np.average(run.model(run.rows[own]), weights=None if run.weights is None else run.weights[own]),
        )
    assert "rules out direct use only" in run.text
    assert not re.search(r"\b(fair|causes?|compliant|materially)\b", run.text)


def test_a_violation_is_the_move_between_the_two_values_named(run):
    trials = {each["feature"]: each for each in run.results["trials"]}
    for check in (
        run.report.table("checks").query("check == 'increasing' and status == 'failed'").itertuples()
    ):
        trial = trials[check.feature]
        start, end = loop_pd(run.model, run.rows, check.feature, [trial["start"], trial["end"]], run.weights)
        assert reads_as(claims(r"by as much as # points?", check.detail)[0], 100 * (start - end))


def test_the_first_page_accounts_for_every_check_and_for_what_the_curves_explain(run):
    listed = run.first.partition("What drives it")[0].count(" should ")
    assert claims(r"(\d) checks:", run.first)[0] == "5"
    assert listed + sum(map(int, re.findall(r"Not listed here: (\d)", run.first))) == 5
    share = 1 - run.results["interactions"]["total_h2"][0]
    said = re.search(r"explain about (\d+)%", run.first)
    assert reads_as(said[1], 100 * share) if said else not 0.005 <= share < 0.995


def test_a_change_is_quoted_as_it_is_stored(run):
    worst = run.report.table("changes").iloc[0]
    assert reads_as(
        claims(rf"curve of {worst.feature} moved most, by # points?", run.first)[0], 100 * worst.max_change
    )
    before, after = claims(r"was #% in the baseline and is now #%", messages(run.report, "baseline-change"))[
        0
    ]
    assert abs(float(after) - float(before)) == pytest.approx(100 * worst.max_change, rel=0.1)


def test_a_gap_to_ale_is_quoted_with_its_share_and_never_as_agreement(run):
    for reading in (each for each in run.report._review.features if each.ale):
        said, ale = ale_sentence(reading, run.report._review.terms), reading.feature.ale
        drawn, local = (np.array(each[0])[list(reading.ale.points)] for each in (ale.pd, ale.ale))
        apart = np.abs(np.subtract.outer(drawn, drawn) - np.subtract.outer(local, local)).max()
        figures = re.findall(r"change between two values, ALE and the curve differ by up to ([\d.]+)", said)
        assert figures or "same shape" in said or "neither the curve nor ALE" in said
        assert all(reads_as(figure, 100 * apart) for figure in figures)
        assert "agree" not in said


def test_a_group_is_set_beside_its_strongest_member(run):
    together, alone = claims(
        r"a and b\. Moved together, they shift [\w ]+ by # points?; the strongest alone shifts it by #",
        run.text,
    )[0]
    assert reads_as(together, 100 * np.ptp(run.report.table("groups").query("group == 'ab'")["pd"]))
    assert reads_as(alone, max(np.ptp(curve(run, name)) for name in "ab"))


def test_a_segments_gap_is_the_largest_in_its_table(run):
    shifts = run.report.table("shifts").query("kind == 'segment'")
    figure = claims(r"For sex “\w”, .*?(?:largest gap|largest difference in shape) is # point", run.text)[0]
    assert reads_as(figure, 100 * shifts["shape_change"].max())


def test_level_shifts_are_given_in_each_direction_that_they_have(run):
    review, shifts = run.report._review, run.report.table("shifts")
    for each in review.compared:
        said, own = level_sentence(each, review.terms), shifts[shifts["name"] == each.compared.name]
        for word, sign in (("lower", -1), ("higher", 1)):
            furthest = 100 * (sign * own["level_shift"]).max()
            figures = re.findall(rf"([\d.]+) points? {word}", said)
            assert [reads_as(figure, furthest) for figure in figures] == [True] * int(furthest > 0)


def test_a_region_rises_or_falls_by_what_its_curve_does(run):
    for found in run.report._review.explanation.regions:
        said = regions_sentence(found, run.report._review.terms)
        moves = claims(r"(rises by|falls by|varies by|does not move) ?([\d.]*)", said)
        for (verb, figure), region in zip(moves, found.regions, strict=True):
            points = 100 * np.array(region.pd[0])
            sizes = {"rises by": points[-1] - points[0], "falls by": points[0] - points[-1]}
            assert reads_as(figure or "0.0000", sizes.get(verb, np.ptp(points)))


def test_the_fit_and_the_shares_are_named_for_what_they_are(run):
    fit = run.report.table("fit").query("kind == 'main'").set_index("metric")["value"]
    assert reads_as(claims(r"The AUC is #", run.first)[0], fit["auc"])
    assert ("Share of rows" in run.text, "Share of weight" in run.text) == (
        run.weights is None,
        run.weights is not None,
    )


def test_small_probabilities_keep_their_digits_and_a_square_gets_no_reassurance():
    rows = normal_frame(300, "a").assign(square=lambda rows: rows.a**2, g=["x", "y"] * 150)
    report = pdpreport.explain(
        lambda rows: 0.0097 + 0.3 * (rows.g == "y") + 0 * rows.a, rows, class_names=["no", "yes"]
    )
    assert "is 0.97% when g is x, and 31% when it is y" in feature_row(report, "g")["summary"]
    tied = pdpreport.explain(lambda rows: rows.a + rows.square, rows)._review
    assert "neither the curve nor ALE shows its effect alone" in ale_sentence(tied.readings["a"], tied.terms)


def test_a_small_unlikely_share_beside_a_shaded_level_says_how_it_was_counted():
    rows = normal_frame(1000, "a").assign(g=lambda rows: np.where(rows.a > 1.9, "rare", "usual"))
    review = pdpreport.explain(lambda rows: rows.a + (rows.g == "rare"), rows)._review
    first, shaded = caveat(review.readings["g"].feature, review.terms)
    assert first.startswith("Counting each value by how common it is, few of the rows")
    assert shaded == "The curve rests mostly on unlikely rows where g is rare."


def test_the_guide_counts_the_features_that_have_two_charts(run):
    section = report_sections(run.report._review, "standard")["features"]
    (count,) = claims(r"The first (\d+) features?, picked", " ".join(map(plain_text, texts_in(section))))
    cards = [each for each in section.blocks if getattr(each, "role", "") == "article"]
    charts = [sum(isinstance(block, Chart) for block in leaves(card)) for card in cards]
    assert charts == [2] * int(count)
