"""Samples are read as the main table is, and a challenger is judged only where that is fair."""

import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression, QuantileRegressor, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import pdpreport
from pdpreport import PdpReportError
from pdpreport.config.config_file import ComparisonSources
from pdpreport.config.settings import ReadOptions, Settings
from pdpreport.inputs.assemble import assemble
from pdpreport.inputs.comparisons.challengers import read_challenger
from pdpreport.inputs.comparisons.gathering import gather
from pdpreport.inputs.data_files.opening import read_alike, read_table
from pdpreport.inputs.table import as_table
from pdpreport.libraries.common.dispatch import adapt
from tests.inputs.support import dumped, written
from tests.support import messages, normal_frame, run_cli

X = normal_frame(120, "ab")
Y = (X["a"] + normal_frame(120, "n", 1)["n"] > 0).astype(int)
AMOUNT = X["a"] + normal_frame(120, "n", 1)["n"]
TABLE = X.assign(y=Y)
MODEL = LogisticRegression().fit(X, Y)
NOTES = pd.DataFrame({"column": ["a", "b"], "meaning": ["age", "debt"]})


def explain(table=TABLE, y="y", **given):
    return pdpreport.explain(MODEL, table, y, grid_points=3, pairs=[], engine="predict", jobs=1, **given)


@pytest.mark.parametrize(
    ("table", "y"), [(TABLE, "y"), (TABLE, Y.to_numpy()), (TABLE.assign(outcome=1 - Y), "outcome")]
)
@pytest.mark.parametrize(
    "challenger", [LogisticRegression().fit(TABLE, Y), lambda rows: 0.1 + 0.8 * rows["y"]]
)
def test_a_challenger_that_reads_the_target_is_refused(challenger, table, y):
    with pytest.raises(PdpReportError, match="reads the column 'y', which holds the target"):
        explain(table, y, challengers={"other": challenger})


def test_a_challenger_that_is_blind_to_the_target_is_judged():
    seen = set()

    def function(rows):
        seen.update(rows.columns)
        return MODEL.predict_proba(rows[["a", "b"]])[:, 1]

    drops = make_pipeline(FunctionTransformer(lambda rows: rows.drop(columns="y")), LogisticRegression())
    report = explain(TABLE, Y, challengers={"function": function, "pipeline": drops.fit(TABLE, Y)})
    assert seen == {"a", "b"}
    differences = report.table("fit_differences")
    assert set(differences["challenger"]) == {"function", "pipeline"}
    assert_allclose(differences["other"], differences["model"])


def of_quantile(level):
    return QuantileRegressor(quantile=level, alpha=0).fit(X, AMOUNT)


@pytest.mark.parametrize(
    ("model", "challenger", "message"),
    [
        (of_quantile(0.9), Ridge().fit(X, AMOUNT), "task is mean, and the model's is quantile 0.9"),
        (of_quantile(0.9), of_quantile(0.5), "task is quantile 0.5, and the model's is quantile 0.9"),
        (Ridge().fit(X, AMOUNT), of_quantile(0.9), "task is quantile 0.9, and the model's is mean"),
    ],
)
def test_a_challenger_of_another_task_is_refused(model, challenger, message):
    with pytest.raises(PdpReportError, match=message):
        pdpreport.explain(model, X, AMOUNT, challengers={"other": challenger})


def test_a_function_takes_the_models_task():
    main = assemble(adapt(of_quantile(0.9)), as_table(X), AMOUNT, None, Settings())
    for challenger in (lambda rows: rows["a"], of_quantile(0.9)):
        predictor = read_challenger(main, adapt(challenger), {}).problem.predictor
        assert (predictor.task, predictor.quantile) == ("quantile", 0.9)


@pytest.mark.parametrize(
    ("y", "sample", "message"),
    [
        (
            "y",
            X.assign(outcome=Y),
            "no column 'y', so the model's fit on it was not measured. If the outcomes are in 'outcome'",
        ),
        ("y", X, "no column 'y'"),
        (Y.to_numpy(), X, "was given no target"),
    ],
)
def test_a_sample_without_the_target_is_a_finding(y, sample, message):
    found = messages(explain(y=y, samples={"later": sample, "whole": (X, Y)}), "no-actuals")
    assert ("later" in found, "whole" in found, message in found) == (True, False, True)


def workbook(path, start=0, **sheets):
    with pd.ExcelWriter(path, engine="xlsxwriter") as book:
        for name, frame in sheets.items():
            frame.to_excel(book, sheet_name=name, index=False, startrow=start)
    return path


@pytest.mark.parametrize("reading", [ReadOptions(), ReadOptions(sheet="data", header_row=3)])
def test_a_sample_is_found_wherever_its_file_has_it(tmp_path, reading):
    paths = [
        written(X, tmp_path),
        workbook(tmp_path / "one.xlsx", Sheet1=X),
        workbook(tmp_path / "same.xlsx", 2, notes=NOTES, data=X),
        workbook(tmp_path / "other.xlsx", notes=NOTES, later=X),
    ]
    for path in paths:
        assert_allclose(read_alike(path, reading, ["a", "b"]).frame.astype(float), X)


def test_a_sheet_of_notes_is_not_taken_for_the_table(tmp_path):
    table = read_table(workbook(tmp_path / "w.xlsx", notes=NOTES, data=X), ReadOptions(), ["a", "b"])
    assert_allclose(table.frame.astype(float), X)
    assert table.notices[0].message == "The table is the sheet 'data'."


def test_a_challenger_says_on_which_sample_it_was_not_judged():
    table = TABLE.assign(c=X["a"] ** 2)
    challengers = {"other": LogisticRegression().fit(table[["a", "c"]], Y)}
    main = assemble(adapt(MODEL), as_table(table), "y", None, Settings())
    others = gather(main, ComparisonSources({"later": TABLE, "whole": table}, challengers), ReadOptions(), ())
    (notice,) = others.challengers["other"].problem.notices
    assert "not measured on the sample 'later'. It lacks 1 column" in notice.message
    assert list(others.challengers["other"].on_samples) == ["whole"]


def test_the_main_tables_sheet_and_header_row_settle_a_samples(tmp_path):
    twice = pd.concat([pd.DataFrame([["a", "b"]], columns=["a", "b"]), X])
    path = workbook(tmp_path / "two.xlsx", old=X + 1, data=twice)
    assert_allclose(
        read_alike(path, ReadOptions(sheet="data", header_row=2), ["a", "b"]).frame.astype(float), X
    )


@pytest.mark.parametrize("fault", ["its own workbook", "another currency"])
def test_a_sample_that_would_be_misread_is_refused(tmp_path, fault):
    if fault == "its own workbook":
        main = sample = workbook(tmp_path / "both.xlsx", train=X, test=X + 1)
        flags, message = ["--sheet", "train"], "any of the sheets 'train', 'test'"
    else:
        main, sample = (written(X.map(f"{sign}{{:.2f}}".format), tmp_path, f"{sign}.csv") for sign in "$€")
        flags, message = [], "is in €, and the main table's in $"
    model = dumped(MODEL, tmp_path)
    done = run_cli("build", model, main, *flags, "--sample", f"test={sample}", "-o", tmp_path / "r.json")
    assert (done.exit_code, message in " ".join(done.output.split())) == (2, True)
