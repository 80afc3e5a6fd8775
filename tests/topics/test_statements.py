"""Over seeded random runs, each number and superlative beyond the curves' cards is true."""

import re
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import pdpreport
from pdpreport.render.blocks import plain_text, walk
from pdpreport.topics.outline import report_sections
from tests.support import loop_pd, messages, normal_frame

NUMBER = r"(-?[\d.,]*\d)"
SETTINGS = {"class_names": ["no", "yes"], "grid_points": 8, "pairs": [], "data_role": "train"}


def text_of(blocks):
    parts = []
    for block in walk(blocks):
        parts += [getattr(block, name, "") for name in ("heading", "headline", "text")]
        for line in (*getattr(block, "lines", ()), *getattr(block, "rows", ()), *getattr(block, "items", ())):
            is_row = isinstance(line, tuple) or hasattr(block, "rows")
            parts += [" | ".join(map(plain_text, line)) if is_row else line]
    return "\n".join(map(plain_text, parts)).replace("−", "-")


def pages(report, detail="standard"):
    return {name: text_of(blocks) for name, blocks in report_sections(report._review, detail).items()}


def said(pattern, text):
    found = re.search(pattern.replace("#", NUMBER), text)
    assert found, (pattern, text)
    return found.groups()


def reads_as(figure, number):
    """Whether the figure is the number, to the digits that it shows."""
    return abs(float(figure.replace(",", "")) - number) <= 0.5001 * 10 ** -len(figure.partition(".")[2])


@pytest.fixture(
    scope="module", params=[0, 1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 8))]
)
def run(request):
    random = np.random.default_rng(seed := request.param)
    slopes = random.normal(size=4)

    def model(rows, bend=1.0):
        tail = 3 * bend * (rows.b > 2.5)
        margin = (
            slopes[0] * rows.a
            + np.sin(2 * rows.b)
            + tail
            + bend * (2 + slopes[1] ** 2) * rows.c * (rows.g == "big")
        )
        return 1 / (1 + np.exp(-margin))

    def table(number, shift=0.0):
        rows = normal_frame(400, "abc", 10 * seed + number).assign(g=random.choice(["big", "small"], 400))
        rows = rows.assign(b=rows.b + 2 * rows.a, c=rows.c + shift)
        return rows, (random.uniform(size=400) < model(rows)) * 1

    (rows, y), samples = table(0), {"near": table(1, 0.7), "far": table(2, 1.5)}
    old, rival = partial(model, bend=random.uniform(-1, 0.3)), partial(model, bend=0.0)
    weights = random.uniform(1, 2, 400) if seed % 2 else None
    config = {"features": {"b": {"expect": "increasing"}}, "checks": {"max_change": 0.05}}
    report = pdpreport.explain(
        model,
        rows,
        y,
        weights,
        baseline=pdpreport.explain(old, rows, y, weights, samples=samples, **SETTINGS),
        samples=samples,
        challengers={"rival": rival},
        config=config,
        by="g",
        groups={"ab": ["a", "b"]},
        **SETTINGS,
    )
    return SimpleNamespace(
        report=report,
        pages=pages(report),
        rows=rows,
        y=y,
        weights=weights,
        samples=samples,
        models=(model, old, rival),
    )


def test_the_first_page_scores_each_model_on_each_table(run):
    tables = [(run.rows, run.y, run.weights), *((*sample, None) for sample in run.samples.values())]
    for name, model in zip(("This model", "The baseline", "Challenger “rival”"), run.models, strict=True):
        figures = said(rf"{name} \| # \| # \| #", run.pages["first_page"])
        for figure, (rows, y, weights) in zip(figures, tables, strict=True):
            assert reads_as(figure, roc_auc_score(y, model(rows), sample_weight=weights))


def test_the_curve_that_moved_most_did_so_over_its_whole_range(run):
    name, size = said(r"(\w) moved most, by # points", run.pages["changes"])
    changes = run.report.table("changes").set_index("feature")["max_change"]
    assert (name, reads_as(size, 100 * changes.max())) == (changes.idxmax(), True)
    assert said(r"curve of (\w) moved most: by # points", run.pages["first_page"]) == (name, size)
    for feature in "abc":
        ends = run.rows[feature].agg(["min", "max"])
        new, old = (loop_pd(model, run.rows, feature, ends, run.weights) for model in run.models[:2])
        assert np.abs(new - old).max() <= changes.max() + 1e-9


def test_a_failed_check_quotes_the_fall_between_two_values_and_says_what_would_mend_it(run):
    trial = next(outcome.trial for outcome in run.report._review.outcomes if outcome.trial)
    start, end = loop_pd(run.models[0], run.rows, "b", [trial.start, trial.end], run.weights)
    for page in ("first_page", "checks", "features"):
        assert reads_as(*said(r"The average falls by # points", run.pages[page]), 100 * (start - end))
    assert "Not passed: of 2 checks, 2 failed" in run.pages["first_page"]
    assert "Retrain with a monotone constraint on b" in run.pages["first_page"]


def test_the_worst_sample_and_segment_are_named(run):
    assert said(r"In the sample “(\w+)”", messages(run.report, "input-moved")) == ("far",)
    shifts = run.report.table("shifts")
    for kind, code in (("segment", "segment-differs"), ("challenger", "challenger-disagrees")):
        own = shifts[shifts["kind"] == kind]
        name, size = said(r"“(\w+)”, .*? by # points", messages(run.report, code))
        assert name == own.loc[own["shape_change"].idxmax(), "name"]
        assert reads_as(size, 100 * own["shape_change"].max())


def test_groups_and_regions_move_by_what_their_curves_do(run):
    (together,) = said(
        r"It holds . and .\. Moved together, they shift [\w ]+ by # points", run.pages["independence"]
    )
    assert reads_as(together, 100 * np.ptp(run.report.table("groups").query("group == 'ab'")["pd"]))
    regions, text = run.report.table("regions"), pages(run.report, "full")["interactions"]
    assert "c" in set(regions["feature"])
    for (_, rule), curve in regions.groupby(["feature", "rule"]):
        points, rule = 100 * curve["pd"].to_numpy(), re.escape(rule.replace("−", "-"))
        sizes = {"rises": points[-1] - points[0], "falls": points[0] - points[-1], "varies": np.ptp(points)}
        moves = re.findall(rf"here {rule} \((\d+)% of [\w ]+\): it (\w+) by ([\d.]+)", text)
        is_true = (
            reads_as(share, 100 * curve["share"].iloc[0]) and reads_as(size, sizes[verb])
            for share, verb, size in moves
        )
        assert any(is_true) or sizes["varies"] < 1e-6


def test_findings_are_few_and_claim_nothing_of_the_world(run):
    codes = run.report.table("findings").query("code != 'check-failed'")["code"]
    assert codes.is_unique
    assert run.pages["first_page"].partition("Before signing")[2].count("\n") < 12
    assert not re.search(r"\b(fair|causes?|compliant)\b", " ".join(run.pages.values()))
    assert [name for name, text in run.pages.items() if "{" in text] == ["record"]  # which has the call


ROWS = normal_frame(600, "ab").assign(holiday=lambda rows: (rows.index % 20 == 0) * 1)
NOISE = normal_frame(600, "n", 1)["n"]


def rentals(rows):
    return 100 + 10 * rows.a + 5 * rows.b * (1 + 4 * rows.holiday)


def test_a_whole_sample_that_is_off_comes_before_its_bins():
    y = rentals(ROWS) + NOISE
    samples = {"2012": (ROWS, 1.3 * y), "2013": (ROWS, 1.6 * y)}
    report = pdpreport.explain(rentals, ROWS, y, samples=samples, data_role="train", grid_points=5)
    text = pages(report)
    (share,) = said(r"The model under-predicts the “2013” rows by #%", text["first_page"])
    assert reads_as(share, 100 * (1 - rentals(ROWS).mean() / (1.6 * y).mean()))
    assert "holiday" not in text["data"]
    assert "holiday is up to" not in " ".join(text.values())


@pytest.mark.parametrize(("role", "is_better"), [("train", False), (None, False), ("test", True)])
def test_better_is_said_only_of_held_out_rows(role, is_better):
    y, settings = rentals(ROWS) + 3 * NOISE, {"data_role": role, "grid_points": 3}
    old = pdpreport.explain(lambda rows: 100 + 10 * rows.a, ROWS, y, **settings)
    report = pdpreport.explain(
        rentals, ROWS, y, baseline=old, challengers={"flat": lambda rows: 100 + rows.a}, **settings
    )
    text = " ".join(pages(report, "full").values())
    assert ("fits better" in text, "scores higher" in text) == (is_better, is_better)


def test_a_baselines_sample_counts_only_if_it_is_the_same():
    y = rentals(ROWS) + 3 * NOISE
    old = pdpreport.explain(rentals, ROWS, y, samples={"test": (ROWS[:200], y[:200])}, grid_points=3)
    new = pdpreport.explain(
        rentals, ROWS, y, samples={"test": (ROWS[200:], y[200:])}, baseline=old, grid_points=3
    )
    said(r"The baseline \| # \| –", pages(new)["first_page"])


def test_a_label_of_three_thousand_letters_keeps_its_ends():
    config = {"features": {"a": {"label": f"first{'x' * 3000}last"}}}
    text = " ".join(pages(pdpreport.explain(rentals, ROWS, config=config, grid_points=3)).values())
    assert {len(word) for word in re.findall(r"[Ff]irstx+…x+last", text)} == {200}
    assert "x" * 200 not in text
