"""Values printed by the R packages effectplots and hstats, and by Stata's margins, on the iris data."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression, LogisticRegression

import pdpreport
from tests.support import rows_of, stored

NUMBERS = ["Sepal.Width", "Petal.Length", "Petal.Width"]


@pytest.fixture(scope="module")
def iris(data_dir):
    return pd.read_csv(data_dir / "iris.csv")


def linear_model(iris, species_times=None):
    def design(rows):
        species = np.column_stack([rows["Species"] == name for name in ("versicolor", "virginica")])
        products = [species * rows[[species_times]].to_numpy()] if species_times else []
        return np.hstack([rows[NUMBERS], species, *products])

    fitted = LinearRegression().fit(design(iris), iris["Sepal.Length"])
    return lambda rows: fitted.predict(design(rows))


def test_effectplots_partial_dependence(iris):
    values = {"Sepal.Width": [2.1, 2.3, 2.5, 4.3]}
    table = pdpreport.partial_dependence(linear_model(iris), iris.drop(columns="Sepal.Length"), values=values)
    curves = table.groupby("feature")["pd"]
    assert_allclose(curves.get_group("Species"), [6.425687, 5.702125, 5.402189], atol=1e-6)
    assert_allclose(curves.get_group("Sepal.Width"), [5.368602, 5.467780, 5.566958, 6.459558], atol=1e-6)


def test_effectplots_bins_and_ale(iris):
    report = pdpreport.explain(
        linear_model(iris),
        iris,
        "Sepal.Length",
        breaks={"Sepal.Width": [2, 2.5, 3, 3.5, 4, 4.5]},
        values={"Sepal.Width": [2.368421, 2.867188, 3.277083, 3.756250, 4.233333]},
        min_rows=1,
    )
    bins, ale, curve = (rows_of(report, name, "Sepal.Width") for name in ("binned", "ale", "pd"))
    assert list(bins["rows"]) == [19, 64, 48, 16, 3]
    assert_allclose(bins["predicted"], [5.532860, 6.111200, 5.706627, 5.631317, 5.413218], atol=1e-6)
    assert_allclose(bins["actual"], [5.605263, 6.081250, 5.702083, 5.668750, 5.466667], atol=1e-6)
    assert_allclose(curve["pd"], [5.501709, 5.749042, 5.952305, 6.189918, 6.426499], atol=1e-6)
    assert list(ale["value"][1:]) == [2.5, 3, 3.5, 4, 4.5]
    assert_allclose(ale["ale"][1:], [5.603654, 5.851598, 6.099543, 6.347487, 6.595432], atol=1e-6)


def test_hstats_partial_dependence(iris):
    model = linear_model(iris, "Petal.Length")
    table = pdpreport.partial_dependence(model, iris.drop(columns="Sepal.Length"), features="Species")
    assert_allclose(table["pd"], [5.476540, 5.748857, 5.207491], atol=1e-6)


def test_hstats_interactions(iris, tmp_path):
    report = pdpreport.explain(linear_model(iris, "Petal.Width"), iris.drop(columns="Sepal.Length"))
    pairs = report.table("interactions")
    assert tuple(pairs.loc[0, ["feature_a", "feature_b"]]) == ("Petal.Width", "Species")
    assert_allclose(pairs["h2"], [0.05546172, 0, 0, 0, 0, 0], atol=1e-8)
    assert_allclose(pairs["h"], [0.1726312, 0, 0, 0, 0, 0], atol=1e-7)
    assert_allclose(
        stored(report, tmp_path)["explanation"]["interactions"]["total_h2"], [0.0502364], atol=1e-7
    )


def test_stata_margins_average_the_rows_and_do_not_predict_at_their_mean(iris):
    rows = iris[["Petal.Length", "Petal.Width"]].assign(long=(iris["Sepal.Length"] > 5.85).astype(int))

    def design(rows):
        return np.column_stack([rows, rows["Petal.Length"] * rows["long"]])

    logit = LogisticRegression(C=1e15, solver="newton-cholesky", tol=1e-12)
    logit.fit(design(rows), iris["Sepal.Width"] > 3)
    report = pdpreport.explain(
        lambda rows: logit.predict_proba(design(rows))[:, 1],
        rows,
        pairs=[("Petal.Length", "long")],
        values={"Petal.Length": [1.5, 4.5, 6.5]},
    )
    published = [0.93588186, 0.54214372, 0.01141661, 0.26781453, 0.00000838, 0.11854420]
    assert_allclose(report.table("pairs")["pd"], published, atol=1e-6)
