"""Amounts as spreadsheets save them are the numbers that were typed."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LinearRegression

from pdpreport import PdpReportError
from pdpreport.config.settings import ReadOptions
from pdpreport.inputs.data_files.opening import read_table
from pdpreport.inputs.restoring import read_column
from pdpreport.libraries.common.specs import ColumnSpec
from tests.inputs.support import dumped, messages, problem_from, problem_of, written

NUMBER = ColumnSpec("number")


@pytest.fixture
def read(tmp_path):
    def read(cells, spec=NUMBER, separator=",", **reading):
        path = written(pd.DataFrame({"n": range(len(cells)), "sum": cells}), tmp_path, sep=separator)
        table = read_table(path, ReadOptions(**reading), ["n", "sum"])
        return read_column(table.frame["sum"], spec, table).values

    return read


@pytest.mark.parametrize("spec", [NUMBER, ColumnSpec()], ids=["number", "unknown"])
@pytest.mark.parametrize("separator", ",;")
@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["$67,349 ", "$1,200 "], [67349, 1200]),
        (["-$5.50", "$-1,000.25", "($7.00)", "$(8.00)", "3"], [-5.5, -1000.25, -7, -8, 3]),
        ([" $1,200.00 ", " $(300.00)", " $-   ", ""], [1200, -300, 0, np.nan]),
        (["1.234,50 €", "-12,00\xa0€", " -   € "], [1234.5, -12, 0]),
        (["1.234 €", "950 €"], [1234, 950]),
        (["1\u202f234,50 zł", "−7,25 zł"], [1234.5, -7.25]),
        (["EUR 1.200,-", "EUR 15,50"], [1200, 15.5]),
        (["CHF 1'200.50", "CHF 80.–"], [1200.5, 80]),
        (["1,200.50 USD", "3.00 USD"], [1200.5, 3]),
        (["R$ 1.200,50", "-R$ 3,00"], [1200.5, -3]),
        (["₹12,34,567", "₹999"], [1234567, 999]),
        (["1.200,50-", "3,00"], [-1200.5, 3]),
        (["(1,200.00)", "-", "15.00", "n/a"], [-1200, 0, 15, np.nan]),
        (["(12)", "–", "15"], [-12, 0, 15]),
        ([" 1,200.00 ", " -   ", " 5.00 "], [1200, 0, 5]),
        (["$5", "-", "$0"], [5, np.nan, 0]),
        (["5", "-", "7"], [5, np.nan, 7]),
        (["5    ", "-    ", "7    "], [5, np.nan, 7]),
    ],
)
def test_an_amount_is_its_number(read, cells, numbers, separator, spec):
    assert_array_equal(read(cells, spec, separator), numbers)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["12%", "7.5%"], "Row 2 of column 'sum' has the percentage '12%'.*as 12 or as a hundredth"),
        (["$5", "$6", "€7"], "mixes currencies: row 2 has '.5' and row 4 has '€7'"),
        (["$5", "-", "$7"], "Row 3 .* may mean zero or a missing value.*--missing=-"),
        (["1,200 €", "3,400 €"], "may mean 1.200 or 1200"),
        (["$5", "(-$6)"], "row 3 has '.-.6.'"),
        (["$5", "$1.2M"], "row 3 has '.1.2M'"),
        (["$5", "($6"], "row 3 has '..6'"),
    ],
)
def test_an_amount_in_doubt_is_refused_with_the_cause(read, cells, message):
    with pytest.raises(PdpReportError, match=message):
        read(cells)


def test_a_dash_that_is_named_as_missing_is_missing(read):
    assert_array_equal(read(["($5)", "-", "$7"], missing=("-",)), [-5, np.nan, 7])


@pytest.mark.parametrize(
    ("cells", "spec"),
    [
        (["$5", "$10"], ColumnSpec("category", ("$5", "$10"))),
        (["$5", "€10"], ColumnSpec("category")),
        (["$5", "$10"], ColumnSpec("text")),
        (["$5", "free", "€5", "-", "$5-$10"], ColumnSpec()),
        (["SKU 100", "SKU 200"], ColumnSpec()),
        (["18-", "18-25", "26-40"], ColumnSpec()),
    ],
)
def test_text_stays_text(read, cells, spec):
    assert read(cells, spec).tolist() == cells


def test_the_target_the_weight_and_the_exposure_are_amounts_too(tmp_path):
    clean = pd.DataFrame(
        np.random.default_rng(0).integers(1, 9000, (30, 4)), columns=["income", "cost", "premium", "insured"]
    )
    model = LinearRegression().fit(clean[["income"]], clean["cost"])
    path = written(clean.map("${:,} ".format), tmp_path)
    problem = problem_from(dumped(model, tmp_path), path, "cost", "premium", exposure="insured")
    assert_array_equal(problem.frame["income"], clean["income"])
    assert_allclose(problem.actual[:, 0], clean["cost"] / clean["insured"])
    assert_allclose(problem.weights, clean["premium"] * clean["insured"])
    assert "Amounts in $ were read as plain numbers" in messages(problem)
    assert_array_equal(problem_of(model, clean.map("${:,} ".format)).frame["income"], clean["income"])


def scorer(expression, folder):
    (folder / "score.py").write_text(f"predict = lambda rows: {expression}")
    return f"{folder / 'score.py'}:predict"


def test_a_function_that_parses_amounts_itself_gets_them_as_written(tmp_path):
    table = pd.DataFrame({"n": [1, 2, 3, 4], "price": ["$1,200.50", "$15.25", "$1,200.50", "$7.00"]})
    model = scorer("rows.n + rows.price.str.replace('[$,]', '', regex=True).astype(float)", tmp_path)
    problem = problem_from(model, written(table, tmp_path))
    assert problem.frame["price"].tolist() == table["price"].tolist()
    assert_allclose(problem.predictor.response(problem.frame)[:, 0], [1201.5, 17.25, 1203.5, 11])
    assert "'price' was kept as text" in messages(problem)


def test_a_function_that_fails_on_percentages_is_told_what_they_may_mean(tmp_path):
    table = pd.DataFrame({"n": [1, 2, 3], "rate": ["12%", "7.5%", "3 %"]})
    with pytest.raises(PdpReportError, match=r"percentages in 'rate', and 12% may mean 12 or 0\.12"):
        problem_from(scorer("rows.n + rows.rate / 2", tmp_path), written(table, tmp_path))
