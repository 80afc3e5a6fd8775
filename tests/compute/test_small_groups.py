"""No mean is of fewer than `min_rows` rows, even by subtraction, and a bin's name is true of its rows."""

import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import pdpreport
from pdpreport.compute.bins import merged
from tests.support import html_text, rows_of, stored

QUICK = {"pairs": [], "jobs": 1, "grid_points": 5}
NOTES = {"coded": {"special": {"-9": "no record", "-8": "refused"}}, "grade": {"order": [*"ABCDE"]}}


def table(random, count):
    def rare(values, *strays):
        values = pd.Series(values)
        places = iter(np.split(random.permutation(count), 8 * np.arange(1, len(strays) + 1)))
        for stray in strays:
            values[next(places)[: random.integers(1, 8)]] = stray
        return values

    return pd.DataFrame(
        {
            "amount": rare(random.lognormal(0, 1, count), np.nan),
            "claims": rare(random.poisson(1, count).astype(float), np.nan, 9),
            "coded": rare(random.integers(0, 60, count).astype(float), -9, -8, np.nan),
            "flag": rare(np.zeros(count, int), 1),
            "grade": rare(random.choice([*"BD"], count), *"ACE"),
            "town": rare(random.choice([*"xyz"], count), "p", "q", None),
        }
    )


def model(rows):
    numbers = rows[["amount", "claims", "coded", "flag"]].fillna(1.5)
    return np.sin(numbers).sum(axis=1) + rows["grade"].isin([*"AB"]) + (rows["town"] == "x")


def held(found, bins, values, codes=()):
    """The rows that a stored bin says it holds."""
    chosen = pd.Series(False, values.index)
    for part in found["parts"] or [found]:
        if part["role"] == "missing":
            chosen |= values.isna()
        elif part["role"] == "level" and not (found["ends"] and part["level"] not in codes):
            chosen |= values == part["level"]
        elif part["role"] == "other":
            named = [own["level"] for other in bins for own in other["parts"] or [other]]
            chosen |= values.notna() & ~values.isin(named)
    if found["ends"]:
        lower, upper = found["ends"]
        inside = values.between(
            -np.inf if lower is None else lower, np.inf if upper is None else upper, "right"
        )
        chosen |= inside & ~values.isin(codes)
    return chosen.to_numpy()


def in_segment(name, values, codes):
    chosen = pd.Series(False, values.index)
    for part in name.split(" or "):
        if part == "(missing)":
            chosen |= values.isna()
        elif ends := re.fullmatch(r"(?:over (\S+))? ?(?:(?:up )?to (\S+))?", part):
            chosen |= values.between(
                float(ends[1] or "-inf"), float(ends[2] or "inf"), "right"
            ) & ~values.isin(codes)
        else:
            chosen |= values == (float(part.removeprefix("code ")) if values.dtype.kind == "f" else part)
    return chosen.to_numpy()


def smallest_group(sets):
    """Rows that lie in just the same sets cannot be told apart by adding and subtracting their totals."""
    members = np.array(sets).T
    return np.unique(members[members.any(axis=1)], axis=0, return_counts=True)[1].min()


@pytest.mark.parametrize("seed", range(10))
def test_no_stored_mean_singles_out_a_small_group(seed, tmp_path):
    random, least = np.random.default_rng(seed), (5, 5, 9)[seed % 3]
    tables = {"main": table(random, 240), "later": table(random, 70)}
    for rows in tables.values():
        rows["y"] = model(rows) + random.normal(size=len(rows))
        rows.loc[random.permutation(len(rows))[: (0, 10, 30, 55)[seed % 4]], "y"] = np.nan
    by, weights = ("amount", "town", "coded", "claims", "grade")[seed % 5], random.uniform(1, 3, 240)
    report = pdpreport.explain(
        model,
        tables["main"],
        "y",
        weights,
        samples={"later": tables["later"]},
        by=by,
        min_rows=least,
        config={"features": NOTES},
        **QUICK,
    )
    results = stored(report, tmp_path)["explanation"]
    assert len(results["actuals"]) == 12
    for actuals in results["actuals"]:
        name, rows, is_main = actuals["feature"], tables[actuals["table"]], actuals["table"] == "main"
        codes, known = (-9, -8) if name == "coded" else (), rows["y"].notna().to_numpy()
        weight, predicted = weights if is_main else np.ones(len(rows)), model(rows).to_numpy()
        sets = [known, np.ones(len(rows), bool)]
        for fit in actuals["bins"]:
            sets.append(own := held(fit, actuals["bins"], rows[name], codes) & known)
            means = [np.average(values[own], weights=weight[own]) for values in (predicted, rows["y"])]
            assert_allclose([fit["rows"], *fit["predicted"], *fit["actual"]], [own.sum(), *means])
        assert sum(fit["rows"] for fit in actuals["bins"]) == known.sum()
        (bins,) = (feature["bins"] * is_main for feature in results["features"] if feature["name"] == name)
        left = np.ones(len(rows), bool)
        for found in bins:
            own = left.copy() if found["role"] == "no actual" else held(found, bins, rows[name], codes)
            own = own if own.sum() == found["rows"] else own & known
            mean = np.average(predicted[own], weights=weight[own])
            assert_allclose([found["rows"], *found["predicted"]], [own.sum(), mean])
            sets.append(own)
            left &= ~own
        assert not (is_main and left.any())
        for fit in results["fits"] if is_main and name == by else ():
            if fit["kind"] == "segment":
                sets.append(in_segment(fit["name"], rows[name], codes) & known)
                assert sets[-1].sum() == fit["rows"]
        assert smallest_group(sets) >= least, (name, actuals["table"])
    for name in ("binned", "actuals", "rating"):
        assert report.table(name).dropna(subset="predicted")["rows"].min() >= least
    assert min(segment["rows"] for segment in results["compared"]) >= least
    assert (report.table("rating").groupby("feature")["rows"].sum() == 240).all()
    if seed < 2:
        assert "Rows Predicted Actual" in html_text(
            pdpreport.load(tmp_path / "stored.json"), tmp_path, detail="full"
        )


def test_merging_leaves_no_small_count_and_joins_only_neighbours():
    random = np.random.default_rng(0)
    for _ in range(300):
        counts, in_line = (
            random.geometric(0.25, (12, 3)) * (random.random((12, 3)) < 0.6),
            random.integers(13),
        )
        groups, filled = merged(counts, in_line, 5), np.flatnonzero(counts.any(axis=1))
        if counts.sum(axis=0).min() < 5:
            continue
        assert sorted(at for group in groups for at in group) == filled.tolist()
        assert not any(0 < count < 5 for group in groups for count in counts[group].sum(axis=0))
        assert [at for group in groups for at in group if at < in_line] == filled[filled < in_line].tolist()
        assert merged(counts, in_line, 1) == [[at] for at in filled]


BRANCHES = pd.DataFrame(
    {
        "branch": ["north"] * 60 + ["south"] * 39 + ["depot"],
        "a": np.random.default_rng(0).permutation(np.linspace(1, 2, 100)),
    }
)


def by_branch(rows):
    return rows["a"] + rows["branch"].map({"north": 0, "south": 1, "depot": 9})


def test_a_merged_level_is_named_and_keeps_its_point_on_the_curve(tmp_path):
    report = pdpreport.explain(by_branch, BRANCHES, BRANCHES["a"], **QUICK)
    for name in ("binned", "actuals"):
        assert rows_of(report, name, "branch").set_index("level")["rows"].to_dict() == {
            "north": 60,
            "(south or depot)": 40,
        }
    rating = rows_of(report, "rating", "branch").set_index("band")
    assert_allclose(rating["curve"][["north", "south", "depot"]], [1.5, 2.5, 10.5])
    assert rating["predicted"].dropna().index.tolist() == ["north", "south or depot"]
    text = html_text(report, tmp_path, detail="full")
    assert "south or depot 40 " in text
    assert "depot 10.500 south 2.500 north 1.500" in text


def test_one_row_without_an_actual_is_in_every_mean_prediction():
    report = pdpreport.explain(by_branch, BRANCHES, BRANCHES["a"].mask(BRANCHES.index == 7), **QUICK)
    assert_allclose(report.table("actuals")["predicted"], report.table("binned")["predicted"])


def test_tables_too_small_to_merge():
    assert pdpreport.explain(by_branch, BRANCHES[58:62], **QUICK).table("binned").empty
    with pytest.raises(pdpreport.PdpReportError, match="'few' has fewer than 5 rows"):
        pdpreport.explain(by_branch, BRANCHES, samples={"few": BRANCHES[58:62]}, **QUICK)
    with pytest.raises(pdpreport.PdpReportError, match="does not give two segments"):
        pdpreport.explain(by_branch, BRANCHES[60:], by="branch", **QUICK)


@pytest.mark.parametrize("task", ["ranking", "hazard", "unknown"])
def test_only_a_mean_is_set_beside_mean_actuals(task):
    report = pdpreport.explain(by_branch, BRANCHES, BRANCHES["a"], task=task, **QUICK)
    assert report.table("actuals").empty
    assert report.table("binned")["actual"].isna().all()
    assert report.table("rating")["actual"].isna().all()


@pytest.mark.parametrize("has_breaks", [False, True])
def test_a_band_holds_the_rows_that_its_name_says(has_breaks):
    random = np.random.default_rng(0)
    rows = pd.DataFrame(
        {
            "price": random.lognormal(9, 0.6, 3000),
            "tenths": random.integers(0, 67, 3000) / 10,
            "narrow": (random.integers(0, 67, 3000) / 10).astype("float32"),
            "year": 2000 + random.random(3000),
            "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 333, 3000), "D"),
            "moment": pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 10**7, 3000), "s"),
        }
    )
    breaks = (
        {"price": [10_000, 20_000], "tenths": [1, 2.3456, 3, 4], "narrow": [0, 1.1, 2.3, 4]}
        if has_breaks
        else {}
    )
    report = pdpreport.explain(lambda rows: rows["tenths"], rows, breaks=breaks, **QUICK)
    for name, band, count in report.table("rating")[["feature", "band", "rows"]].itertuples(index=False):
        lower, upper = re.fullmatch(
            r"any amount|(?:up|(?:over )?(.+?))(?: to (.+))?", band.replace(",", "")
        ).groups()
        inside = np.ones(len(rows), bool)
        for end, compare in ((lower, rows[name].gt), (upper, rows[name].le)):
            inside &= compare(pd.Series([end]).astype(rows[name].dtype)[0]) if end else True
        assert inside.sum() == count, (name, band)
    if has_breaks:
        assert rows_of(report, "rating", "narrow")["band"].tolist() == ["up to 1.1", "1.1 to 2.3", "over 2.3"]


@pytest.mark.parametrize(("rows", "is_whole"), [(2001, True), (2005, False)])
def test_the_rows_that_a_curve_leaves_out_are_none_or_enough(rows, is_whole):
    frame = pd.DataFrame({"x": np.arange(rows) ** 2.0, "idle": np.arange(rows) % 2})
    flat = pdpreport.partial_dependence(lambda rows: rows["x"], frame, features="idle", jobs=1)
    assert np.allclose(flat["pd"], frame["x"].mean(), rtol=1e-12) == is_whole
