"""The score and who is affected, against scikit-learn and plain numpy."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.integrate import trapezoid
from scipy.special import expit
from scipy.stats import binomtest
from sklearn.calibration import calibration_curve
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.svm import LinearSVC

import pdpreport
from tests.support import at_threshold, html_text, loop_pd, normal_frame, stored

QUICK = {"pairs": [], "jobs": 1, "grid_points": 4}
RISK = QUICK | {"class_names": ["good", "bad"]}


def new(rows):
    return expit(rows["a"] + 0.5 * rows["b"])


def old(rows):
    return expit(0.6 * rows["a"] + 0.8 * rows["b"])


def loans(count, seed=0):
    rows, random = normal_frame(count, "ab", seed), np.random.default_rng(seed + 100)
    return rows, (random.random(count) < new(rows)).astype(int), random.uniform(0.5, 3, count)


def quantile(values, weights, level):
    order = np.argsort(np.asarray(values))
    return np.asarray(values)[order][np.searchsorted(np.cumsum(weights[order]) / weights.sum(), level)]


@pytest.fixture(scope="module")
def weighted():
    tables = {"main": loans(1500), "later": loans(1200, 1)}
    main, later = ((rows.assign(side=rows["b"] > 0), y, weights) for rows, y, weights in tables.values())
    options = {"samples": {"later": later}, "baseline_model": old, "cutoff": 0.4, "by": "side"}
    return tables, pdpreport.explain(new, *main, **options, **RISK)


def test_calibration_is_scikit_learns():
    rows, y, _ = loans(1000)
    report = pdpreport.explain(new, rows, y, challengers={"old": old}, **RISK)
    for name, model in (("calibration", new), ("other_calibration", old)):
        table = report.table(name)
        assert_allclose(
            table[["actual", "predicted"]].T,
            calibration_curve(y, model(rows), n_bins=10, strategy="quantile"),
        )
        ends = [
            binomtest(round(100 * share), 100).proportion_ci(method="wilson") for share in table["actual"]
        ]
        assert_allclose(table[["low", "high"]], ends, atol=1e-12)
        assert not np.isin(table[["lower", "upper"]], model(rows)).any()


def test_weighted_bands_lift_and_stability(weighted):
    tables, report = weighted
    for name, (rows, y, weights) in tables.items():
        bands, predicted = report.table("calibration").query(f"name == {name!r}"), new(rows)
        assert_allclose(bands["weight"], [weights.sum() / 10] * 10, atol=weights.max())
        caught = report.table("lift").query(f"name == {name!r} and other.isna()")["caught"][::-1]
        for band, share in zip(bands.itertuples(), caught, strict=True):
            inside = predicted.between(band.lower, band.upper)
            means = [np.average(values[inside], weights=weights[inside]) for values in (predicted, y)]
            assert_allclose([band.rows, band.predicted, band.actual], [inside.sum(), *means])
            assert share == pytest.approx((weights * y)[predicted > band.lower].sum() / (weights * y).sum())
    edges = [0, *report.table("calibration").query("name == 'main'")["upper"]]
    main, later = (
        np.histogram(new(rows), edges, weights=weights / weights.sum())[0]
        for rows, _, weights in tables.values()
    )
    assert_allclose(report.table("score_stability")["psi"], [((later - main) * np.log(later / main)).sum()])


def test_weighted_changes_decisions_and_segments(weighted):
    tables, report = weighted
    for name, (rows, y, weights) in tables.items():
        changes = report.table("row_changes").query(f"name == {name!r} and other == 'baseline'")
        assert {0.01, 0.5, 0.99} <= set(changes["quantile"])
        assert_allclose(changes["change"], quantile(new(rows) - old(rows), weights, changes["quantile"]))
        cells = report.table("decisions").query(f"name == {name!r}").set_index(["before", "after"])
        for before, after in product((False, True), repeat=2):
            inside = ((old(rows) >= 0.4) == before) & ((new(rows) >= 0.4) == after)
            expected = [inside.sum(), weights[inside].sum(), np.average(y[inside], weights=weights[inside])]
            assert_allclose(cells.loc[(before, after), ["rows", "weight", "actual"]].astype(float), expected)
    rows, _, weights = tables["main"]
    segments = report.table("affected").query("kind == 'segment'")
    assert len(segments) == 2
    for segment in segments.itertuples():
        inside = (rows["b"] > 0) == (segment.group == "True")
        now, before = new(rows)[inside], old(rows)[inside]
        figures = [now, before, abs(now - before) > segment.far, (now >= 0.4) != (before >= 0.4)]
        found = [segment.predicted, segment.other_predicted, segment.far_share, segment.flipped_share]
        assert_allclose(found, np.average(figures, axis=1, weights=weights[inside]))


def test_the_page_is_of_the_held_out_rows(weighted, tmp_path):
    tables, report = weighted
    rows = tables["later"][0]
    flipped = ((new(rows) >= 0.4) != (old(rows) >= 0.4)).sum()
    text = html_text(report, tmp_path)
    assert text.count(f"Against the baseline, {flipped} of the 1,200 “later” rows get another decision") == 3


def test_amounts_move_in_percent_and_get_a_double_lift_and_a_gini(tmp_path):
    rows, random = normal_frame(1000, "ab"), np.random.default_rng(1)
    years = random.uniform(0.2, 1, 1000)
    rates = [np.exp(0.5 * rows["a"] + slope * rows["b"]) for slope in (0.3, 0)]
    counts = random.poisson(rates[0] * years)
    report = pdpreport.explain(
        lambda rows: np.exp(0.5 * rows["a"] + 0.3 * rows["b"]),
        rows.assign(years=years),
        counts,
        baseline_model=lambda rows: np.exp(0.5 * rows["a"]),
        exposure="years",
        scale="relativity",
        **QUICK,
    )
    ratio, changes = rates[0] / rates[1], report.table("row_changes")
    assert_allclose(changes["ratio"], quantile(ratio, years, changes["quantile"]))
    assert_allclose(changes["change"], quantile(rates[0] - rates[1], years, changes["quantile"]))
    bands = report.table("double_lift")
    assert len(bands) == 10
    for band in bands.itertuples():
        inside = ratio.between(band.lower, band.upper)
        means = np.average(np.array([*rates, counts / years])[:, inside], axis=1, weights=years[inside])
        assert_allclose([band.predicted, band.other_predicted, band.actual], means)
    order = np.argsort(rates[0])
    across, up = (np.append(0, np.cumsum(part[order]) / part.sum()) for part in (years, counts))
    assert report.table("lift")["gini"].iloc[0] == pytest.approx(1 - 2 * trapezoid(up, across))
    share = np.average(abs(ratio - 1) > 0.1, weights=years)
    assert f"{share:.0%} of the 1,000 rows given, by weight, move by over 10%" in html_text(report, tmp_path)


@pytest.mark.parametrize(
    ("shift", "rule"),
    [
        (lambda rows: 2.0 * (rows["town"] == "x"), "town is x"),
        (
            lambda rows: 0.3 - 3.0 * ((rows["town"] == "x") & (rows["age"] > 6)),
            {"town is x", "age is above 6"},
        ),
        (lambda rows: 1.0, None),
        (lambda rows: 0.0, None),
    ],
)
def test_a_planted_group_is_named_and_noise_is_not(shift, rule):
    random = np.random.default_rng(0)
    rows = normal_frame(1200, "a").assign(
        town=random.choice([*"xyz"], 1200), age=random.integers(0, 12, 1200)
    )
    report = pdpreport.explain(
        lambda rows: rows["a"] + shift(rows),
        rows,
        challengers={"old": lambda rows: rows["a"] + 0.3 * np.sin(1e4 * rows["a"])},
        **QUICK,
    )
    found = [set(text.split(" and ")) for text in report.table("affected").query("kind == 'group'")["group"]]
    assert found == ([] if rule is None else [rule if isinstance(rule, set) else {rule}])


@pytest.mark.parametrize("lacking", [0, 2, 20])
def test_no_few_rows_can_be_had_from_a_cell_a_band_or_a_quantile(lacking, tmp_path):
    rows, y, _ = loans(120)
    y, last = y.mask(rows.index < lacking), new(rows)[30:].idxmax()
    odd = rows["a"][last]

    def earlier(rows):
        return np.where(rows["a"] == odd, 0.0123456, new(rows) - 0.001 * old(rows))

    report = pdpreport.explain(
        new, rows, y, baseline_model=earlier, cutoff=0.5, config={"checks": {"max_row_change": 0.5}}, **RISK
    )
    cells = report.table("decisions")
    assert cells.query("not before and after")["rows"].item() < 5
    assert cells.query("after")["actual"].isna().all()
    assert cells.query("not before and not after")["actual"].notna().all()
    changes = np.sort(new(rows) - earlier(rows))
    assert report.table("row_changes")["change"].between(changes[4], changes[-5]).all()
    assert report.table("checks")["value"].item() >= changes[-2]
    bands = report.table("calibration")
    assert bands["rows"].sum() == 120 - lacking
    for band in bands.itertuples():
        counted = new(rows).between(band.lower, band.upper) & (y.notna() | (lacking < 5))
        assert band.predicted == pytest.approx(new(rows)[counted].mean())
    bars = stored(report, tmp_path)["explanation"]["affected"][0]["bars"]
    assert min(bar["share"] for bar in bars) >= 5 / 120 - 1e-12


@pytest.mark.parametrize("options", [{"quantile": 0.9}, {"task": "ranking"}, {"task": "hazard"}])
def test_what_is_no_mean_has_no_calibration_but_has_stability(options):
    rows, y, _ = loans(100)
    report = pdpreport.explain(new, rows, y, samples={"later": rows + 1}, **options, **QUICK)
    assert report.table("calibration").empty
    assert report.table("score_stability")["psi"].item() > 0.25


def test_a_decision_score_has_lift_alone_and_classes_a_panel_each(tmp_path):
    rows, y, _ = loans(200)
    report = pdpreport.explain(
        LinearSVC().fit(rows, y), rows, y, baseline_model=LinearSVC(C=1e-3).fit(rows, y), **QUICK
    )
    assert report.table("calibration").empty
    assert set(report.table("decisions")["cutoff"]) == {0}
    assert "by score hold" in html_text(report, tmp_path)
    y = y + (rows["b"] > 1)
    models = [LogisticRegression(C=strength).fit(rows, y) for strength in (1, 0.01)]
    report = pdpreport.explain(models[0], rows, y, baseline_model=models[1], **QUICK)
    assert report.table("decisions").empty
    report.save(tmp_path / "out.html")
    assert (tmp_path / "out.html").read_text(encoding="utf-8").count('alt="Actual against predicted: ') == 3


@pytest.mark.parametrize(("outputs", "cutoff"), [(None, 0.3), ("0", 0.7)])
def test_the_cutoff_is_by_default_the_models_own(outputs, cutoff):
    rows, y, _ = loans(200)
    model = at_threshold(LogisticRegression(), threshold=0.3).fit(rows, y)
    report = pdpreport.explain(model, rows, y, challengers={"old": old}, outputs=outputs, **QUICK)
    cells = report.table("decisions")
    assert_allclose(cells["cutoff"], [cutoff] * 4)
    assert cells.query("after")["rows"].sum() == (model.predict(rows) == int(outputs or 1)).sum()


def test_each_table_is_predicted_once_for_each_model():
    tables, calls = [normal_frame(count, "ab", count) for count in (2345, 2456)], []

    class Counted:
        def __init__(self, model):
            self.model = model

        def __call__(self, rows):
            calls.extend(
                (self.model, len(rows))
                for table in tables
                if len(rows) == len(table) and np.array_equal(rows, table)
            )
            return self.model(rows)

    def calls_with(**others):
        calls.clear()
        pdpreport.explain(
            Counted(new),
            tables[0],
            tables[0]["a"] ** 2,
            samples={"later": (tables[1], tables[1]["a"] ** 2)},
            rows=50,
            **others,
            **QUICK,
        )
        return list(calls)

    alone, beside = calls_with(), calls_with(baseline_model=Counted(old))
    assert [call for call in beside if call[0] is new] == alone
    assert sorted(count for model, count in beside if model is old) == sorted(count for _, count in alone)


def test_a_baseline_model_alone_changes_as_its_results_do():
    rows = normal_frame(150, "abc").round(1)
    y = rows["a"] * 2 + rows["b"] - rows["c"] + rows["a"] ** 2
    earlier, model = (LinearRegression().fit(rows[names], y) for names in (["a", "b"], ["a", "c"]))
    config = {
        "checks": dict.fromkeys(["max_change", "max_shape_change", "max_level_shift", "max_fit_loss"], 0.5)
    }
    by_model, by_results = (
        pdpreport.explain(model, rows, y, config=config, **given, **QUICK)
        for given in ({"baseline_model": earlier}, {"baseline": pdpreport.explain(earlier, rows, y, **QUICK)})
    )
    for name, columns in {
        "changes": ["feature", "max_change"],
        "checks": ["check", "status", "value"],
    }.items():
        pd.testing.assert_frame_equal(by_model.table(name)[columns], by_results.table(name)[columns])
    assert set(by_model.table("changes")["feature"]) == set("abc")


def test_a_slow_baseline_model_is_compared_on_the_same_sample_of_rows(tmp_path):
    rows = normal_frame(3000, "ab")
    model = LinearRegression().fit(rows, rows["a"] + 5 * rows["b"])
    report = pdpreport.explain(model, rows, baseline_model=lambda rows: model.predict(rows) + 0.25, **QUICK)
    assert_allclose(report.table("changes")["max_change"], [0.25, 0.25])
    change = stored(report, tmp_path)["explanation"]["comparison"]["changes"][0]
    assert_allclose(change["before"][0], loop_pd(model.predict, rows, "a", change["values"]) + 0.25)
