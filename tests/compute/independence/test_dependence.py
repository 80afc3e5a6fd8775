import re

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr
from scipy.stats.contingency import crosstab
from sklearn.datasets import load_breast_cancer

import pdpreport
from pdpreport.compute.evaluation import evaluate
from pdpreport.compute.independence.dependence import measure_dependence
from pdpreport.compute.plan import plan_report
from pdpreport.compute.statistics import associations
from pdpreport.config.config_file import Config, FeatureNotes
from pdpreport.config.settings import make_settings
from pdpreport.inputs.assemble import make_problem
from tests.support import feature_row, html_text, messages, normal_frame, rows_of


def diagnose(rows, **given):
    """Dependence needs no model, and skipping the sweeps lets the tests cover many seeds."""
    settings = make_settings(given)
    problem = make_problem(lambda rows: np.zeros(len(rows)), rows, None, None, settings)
    config = Config(features=dict.fromkeys(rows, FeatureNotes(formula=False)))  # copies too are moved alone
    with evaluate(plan_report(problem, settings, config), problem) as run:
        return run.once(measure_dependence), [set(cluster) for cluster in associations.compute(run).clusters]


def synthetic(seed, count):
    generator = np.random.default_rng(seed)
    a, noise, p, q, e1, e2, e3, e4, e5, e6 = generator.normal(size=(10, count))
    u, turn, code = (
        generator.uniform(-1, 1, count),
        generator.uniform(0, 2 * np.pi, count),
        generator.integers(0, 4, count),
    )
    dependent = {
        **{"a": a, "b": 0.95 * a + np.sqrt(1 - 0.95**2) * noise},
        **{"u": u, "u2": u**2},
        **{"ring x": np.cos(turn) + 0.05 * e1, "ring y": np.sin(turn) + 0.05 * e2},
        **{"category": np.array(list("wxyz"))[code], "fixed": 10 * code + e3},
        **{"p": p, "q": q, "sum": p + q},
    }
    independent = {
        "skewed": np.exp(2 * e4),
        "discrete": generator.poisson(2, count),
        "gappy": np.where(generator.random(count) < 0.2, np.nan, e5),
        "zeros": np.where(generator.random(count) < 0.97, 0, np.exp(e6)),
        "rare flag": generator.random(count) < 0.03,
        "five levels": generator.choice(list("abcde"), count),
        "many levels": generator.choice([f"level {n}" for n in range(30)], count),
        "uneven levels": [f"level {n}" for n in generator.zipf(1.6, count).clip(max=60)],
    }
    return dependent, independent


@pytest.mark.slow
@pytest.mark.parametrize("unrelated", [0, 50])
@pytest.mark.parametrize("seed", range(12))
def test_the_unlikely_share_tells_dependent_features_from_independent_ones(seed, unrelated):
    count = 1000 if seed % 4 else 2500
    dependent, independent = synthetic(seed, count)
    noise = normal_frame(count, [f"noise {n}" for n in range(unrelated)], seed + 100)
    found, clusters = diagnose(pd.DataFrame({**dependent, **independent, **noise}))
    shares = pd.Series({name: each.unlikely_share for name, each in found.items()})
    assert shares[list(dependent)].min() >= 0.25
    assert shares.drop(list(dependent)).max() <= 0.04
    assert {partner.name for partner in found["p"].partners} == {"q", "sum"}
    assert sorted(map(sorted, clusters)) == [
        ["a", "b"],
        ["category", "fixed"],
        ["p", "q", "sum"],
        ["ring x", "ring y"],
        ["u", "u2"],
    ]


def test_the_share_of_a_copied_category_has_a_closed_form():
    levels = np.random.default_rng(0).choice(list("abc"), 1500, p=[0.6, 0.3, 0.1])
    found, _ = diagnose(pd.DataFrame({"one": levels, "copy": levels}))
    shares = pd.Series(levels).value_counts(normalize=True).sort_index()
    assert found["one"].unlikely_share == pytest.approx(1 - (shares**2).sum(), abs=0.02)
    assert found["one"].by_value == pytest.approx(list(1 - shares), abs=0.03)


def test_association_is_bergsmas_corrected_v_and_rho_is_spearmans():
    generator = np.random.default_rng(0)
    first = generator.integers(0, 4, 600)
    second = (first + generator.integers(0, 3, 600)) // 2
    (partner,) = diagnose(pd.DataFrame({"first": first, "second": second}))[0]["first"].partners
    counts = crosstab(first, second).count
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / 600
    phi2 = ((counts - expected) ** 2 / expected).sum() / 600 - 3 * 2 / 599
    assert partner.association == pytest.approx(np.sqrt(phi2 / (2 - 2**2 / 599)), abs=1e-3)
    assert partner.spearman == pytest.approx(spearmanr(first, second).statistic)


def test_copies_of_rows_are_no_evidence_of_dependence():
    rows = normal_frame(200, "abc")
    found, _ = diagnose(rows.loc[rows.index.repeat(8)])
    assert max(each.unlikely_share for each in found.values()) <= 0.04


def test_too_few_rows_are_not_called_independent(tmp_path):
    report = pdpreport.explain(lambda rows: rows["a"], normal_frame(20, "ab"))
    assert report.table("features")["dependence"].isna().all()
    assert "20 distinct rows are too few to tell" in messages(report, "independence")
    assert "Dependence on other inputs is unknown" in html_text(report, tmp_path)


def test_the_caveats_example_is_true_of_the_data(tmp_path):
    rows = normal_frame(800, ["radius"]).assign(radius=lambda rows: (14 + 3 * rows["radius"]).round(1))
    rows["area"] = (np.pi * rows["radius"] ** 2).round()
    config = {"features": {"area": {"formula": False}}}
    text = html_text(
        pdpreport.explain(lambda rows: rows["radius"], rows, features="radius", config=config), tmp_path
    )
    pattern = r"such as radius ([\d.]+) with area (\d+) to (\d+)"
    tried, area_from, area_to = map(float, re.search(pattern, text.replace(",", "")).groups())
    beside = rows["radius"][rows["area"].between(area_from, area_to)]
    assert len(beside) > 20
    assert not beside.min() <= tried <= beside.max()


def test_values_beyond_the_data_are_unlikely_even_for_an_independent_feature():
    report = pdpreport.explain(lambda rows: rows["a"], normal_frame(500, "ab"), values={"a": [0, 50]})
    near, beyond = rows_of(report, "spread", "a")["unlikely_share"]
    assert near < 0.05
    assert beyond == 1
    assert feature_row(report, "a")["dependence"] == "low"


def test_breast_cancer():
    found, _ = diagnose(load_breast_cancer(as_frame=True).data, features="mean radius")
    assert found["mean radius"].unlikely_share >= 0.3
    assert found["mean radius"].partners[0].name in ("mean area", "mean perimeter")


def test_adult(data_dir):
    found, clusters = diagnose(
        pd.read_csv(data_dir / "adult.csv.gz", skipinitialspace=True).drop(columns="income")
    )
    assert {"education", "education-num"} in clusters
    assert found["education"].partners[0].name == "education-num"


def test_the_verdict_names_what_it_does_not_cover():
    rows = normal_frame(300, "abc").assign(b=lambda rows: rows["a"] + rows["b"] / 100, same=1)
    report = pdpreport.explain(lambda rows: rows["a"] + rows["b"], rows, fixed="b", values={"c": [0, 99]})
    assert "Dependence on b was not measured." in messages(report, "independence")
    assert "some points of c rest mostly on such rows" in messages(report, "independence")
