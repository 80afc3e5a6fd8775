"""A file as people save it gives the clean table's curves, or a message that names the cause."""

import bz2
import csv
import gzip
import io
import lzma
import zipfile

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from pdpreport.config import limits
from pdpreport.errors import PdpReportError
from tests.inputs.support import curves, dumped, encoding, messages, people, problem_from, reasons, written
from tests.support import assert_matches_loop, library

X, Y = people(40)
X = X.replace({"city": {"Bern": "Zürich", "Rome": "None"}}).assign(income=(X.income * 1000).mask(X.age > 70))
TABLE = X.assign(y=Y)
MODEL = encoding(Ridge()).fit(X, Y)


def text(table=TABLE, **options):
    return table.to_csv(**{"index": False, "lineterminator": "\n"} | options)


def grouped(number):
    return f"{number:,}".translate(str.maketrans(",.", ".,"))


SAVED_AS = {
    "clean": text(),
    "semicolons and decimal commas": text(sep=";", decimal=","),
    "grouped thousands": text(sep=";", float_format=grouped),
    "quoted thousands": text(float_format="{:,}".format),
    "tabs": text(sep="\t"),
    "bars": text(sep="|"),
    "all quoted": text(quoting=csv.QUOTE_ALL),
    "spaces after commas": text().replace(",", ", "),
    "spaces before quotes": text(quoting=csv.QUOTE_NONNUMERIC).replace(",", ", "),
    "windows": text(lineterminator="\r\n").encode("utf-8-sig"),
    "joined end to end": text(TABLE[:9]) + text(TABLE[9:20]) + text(TABLE[20:]),
    "joined by windows": text(TABLE[:9]).encode("utf-8-sig") + text(TABLE[9:]).encode("utf-8-sig"),
    "utf-16 without a mark": text().encode("utf-16-le"),
    "dos": text(lineterminator="\r\n") + "\x1a",
    "old mac": text(lineterminator="\r"),
    "utf-16": text(sep="\t").encode("utf-16"),
    "windows-1252": text().encode("cp1252"),
    "decomposed accents": text().replace("ü", "u\u0308"),
    "titles": 'Export, 2024\n"Two\nlines"\n\n' + text(),
    "titles as wide as the table": "Export,,,,\n,,,,\n" + text(),
    "separator line": "sep=;\n" + text(sep=";"),
    "units": text().replace("y\n", "y\nyears,EUR,,,points\n", 1),
    "dashes for units": text().replace("y\n", "y\n-,-,,-,-\n", 1),
    "totals": text() + "Total,1,,2,3\n",
    "empty rows and columns": "".join(f",{line},\n\n  \n" for line in text().splitlines()) + ",,,,,,\n",
    "separator after the values only": text().replace("\n", ",\n").replace(",\n", "\n", 1),
    "index": text(index=True),
    "row names as in R": text(index=True, index_label=False),
    "headers re-cased and padded": text(TABLE.rename(columns=lambda name: f" {name.upper()} ")),
    "reordered with a junk column": text(TABLE[TABLE.columns[::-1]].assign(junk=["x", *range(39)])),
    "question marks": text(na_rep="?"),
    "NA": text(na_rep="NA"),
    "codes with points": text(TABLE.astype({"grade": float, "age": float})),
    "gzip": gzip.compress(text().encode()),
    "bzip2": bz2.compress(text().encode()),
    "xz": lzma.compress(text().encode()),
}


@pytest.fixture(scope="module")
def model_file(tmp_path_factory):
    return dumped(MODEL, tmp_path_factory.mktemp("model"))


@pytest.fixture
def read(model_file, tmp_path):
    def read(content, model=model_file, target="y", **options):
        (tmp_path / "data.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return problem_from(model, tmp_path / "data.csv", target, **options)

    return read


@pytest.fixture
def read_plain(read, tmp_path, monkeypatch):
    """Read for a function, which says nothing about its columns."""
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "anything.py").write_text("predict = lambda rows: [0.0] * len(rows)")
    return lambda content, **options: read(content, f"{tmp_path}/anything.py:predict", None, **options)


def assert_is_the_clean_table(problem, exact=True):
    pd.testing.assert_frame_equal(problem.frame, X, check_dtype=False, check_exact=exact)
    np.testing.assert_allclose(problem.actual[:, 0], Y, rtol=0 if exact else 1e-14)
    assert not messages(problem, "unseen-levels")


@pytest.mark.parametrize("form", SAVED_AS)
def test_every_way_of_saving_gives_exactly_the_clean_table(form, read):
    assert_is_the_clean_table(read(SAVED_AS[form]))


@pytest.mark.parametrize(
    "form", ["titles", "grouped thousands", "units", "index", "row names as in R", "utf-16"]
)
def test_the_table_is_found_without_help_from_the_model(form, read_plain):
    pd.testing.assert_frame_equal(
        read_plain(SAVED_AS[form]).frame, TABLE, check_dtype=False, check_exact=True
    )


def test_a_file_gives_the_curves_of_the_dataframe(read):
    assert_matches_loop(curves(read(SAVED_AS["semicolons and decimal commas"])), MODEL.predict, X)


@pytest.mark.parametrize("space", ["\u00a0", "\u202f", "  "])
@pytest.mark.parametrize("is_its_own_level", [False, True])
def test_another_kind_of_space_is_the_same_level_unless_the_model_knows_both(
    space, is_its_own_level, read, tmp_path
):
    clean = X.replace({"city": {"Oslo": "New York"}})
    typed = clean.assign(city=clean.city.mask(X.index % 2 == 0, clean.city.str.replace(" ", space)))
    fitted_on = typed if is_its_own_level else clean
    problem = read(text(typed.assign(y=Y)), dumped(encoding(Ridge()).fit(fitted_on, Y), tmp_path))
    assert list(problem.frame.city) == list(fitted_on.city)
    assert not messages(problem, "unseen-levels")


def test_what_was_decided_in_reading_is_noted(read):
    assert messages(read(SAVED_AS["clean"])) == ""
    assert "taken from row 4, below 2 other rows" in messages(read(SAVED_AS["titles"]))
    assert "'?' was read as a missing value in 'income'" in messages(read(SAVED_AS["question marks"]))
    assert "Row 42 of the data holds totals" in messages(read(SAVED_AS["totals"]))
    assert reasons(read(SAVED_AS["index"]))["Unnamed: 0"] == "it only labels the rows"


def test_parquet_is_read_with_its_types(read):
    assert_is_the_clean_table(read(TABLE.to_parquet()))


def test_a_workbook_is_read_from_the_chosen_sheet(model_file, tmp_path):
    library("openpyxl")
    with pd.ExcelWriter(tmp_path / "book.xlsx", engine="openpyxl") as book:
        TABLE.head(3).to_excel(book, sheet_name="Draft")
        TABLE.astype({"age": str}).to_excel(book, sheet_name="Final", startrow=2, startcol=1, index=False)
        book.sheets["Final"]["A1"] = "Customers"
    problem = problem_from(model_file, tmp_path / "book.xlsx", "y", reading={"sheet": "final"})
    assert_is_the_clean_table(problem, exact=False)  # a workbook holds 15 or 16 digits
    with pytest.raises(PdpReportError, match=r"'Draft', 'Final'.*--sheet"):
        problem_from(model_file, tmp_path / "book.xlsx")
    with pytest.raises(PdpReportError, match="Did you mean 'Final'"):
        problem_from(model_file, tmp_path / "book.xlsx", reading={"sheet": "Finale"})


def test_a_workbook_keeps_its_numbers_dates_and_truth_values(read_plain, tmp_path):
    table = pd.DataFrame(
        {
            "rate": [1.234, 2.5, 3.125],
            "day": pd.to_datetime(["2024-01-02"] * 2 + ["2024-03-04"]),
            "on": [True, False, True],
        }
    )
    table.assign(typed=["1,5", "2,25", "3"]).to_excel(tmp_path / "book.xlsx", index=False)
    frame = read_plain((tmp_path / "book.xlsx").read_bytes()).frame
    pd.testing.assert_frame_equal(frame, table.assign(typed=[1.5, 2.25, 3]), check_dtype=False)


@pytest.mark.parametrize("fitted_on", ["?", np.nan])
def test_a_question_mark_is_a_level_only_if_the_model_knows_it(fitted_on, read, tmp_path):
    rows = X.assign(city=X.city.mask(X.age > 60, fitted_on))
    model = encoding(Ridge()).fit(rows, Y)
    problem = read(text(rows.assign(y=Y), na_rep="?"), dumped(model, tmp_path))
    np.testing.assert_allclose(problem.predictor.predict(problem.frame)[:, 0], model.predict(rows))
    assert problem.frame.city.hasnans == (fitted_on != "?")


def test_an_imputers_own_marker_reaches_it(read, tmp_path):
    rows = X[["city"]].mask(X.age > 60, "?")
    steps = make_pipeline(SimpleImputer(missing_values="?", strategy="most_frequent"), OneHotEncoder())
    model = make_pipeline(make_column_transformer((steps, ["city"])), Ridge()).fit(rows, Y)
    problem = read(text(rows.assign(y=Y)), dumped(model, tmp_path))
    np.testing.assert_allclose(problem.predictor.predict(problem.frame)[:, 0], model.predict(rows))
    assert not problem.notices


def test_levels_that_look_like_numbers_stay_as_the_model_has_them(read, tmp_path):
    rows = X.assign(grade=X.grade.map({10: "007", 20: "7", 30: " 1.50"}))
    problem = read(text(rows.assign(y=Y)), dumped(encoding(Ridge()).fit(rows, Y), tmp_path))
    assert problem.frame.grade.tolist() == rows.grade.tolist()


def test_na_among_text_follows_the_files_own_convention_or_the_flag(read_plain):
    as_level = read_plain("region,size\nNA,1\nEU,\nAS,3\n")
    assert as_level.frame.region.tolist() == ["NA", "EU", "AS"]
    assert "'NA' was read as a level" in messages(as_level)
    assert read_plain("region,size\nNA,1\nEU,NA\nAS,3\n").frame.region.hasnans
    stated = read_plain("region,size\nNA,1\nEU,-99\nunknown,3\n", reading={"missing": ("-99", "unknown")})
    assert stated.frame.isna().to_numpy().tolist() == [[False, False], [False, True], [True, False]]


@pytest.mark.parametrize(
    "form",
    ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%Y/%m/%d", "%d %b %Y", "%B %d, %Y", "%m/%d/%y %H:%M"],
)
def test_dates_are_read_in_any_usual_spelling(form, read_plain):
    days = pd.Series(pd.date_range("2024-01-01", periods=80, freq="5D"), name="day")
    problem = read_plain(text(days.to_frame().assign(n=range(80)), date_format=form))
    assert problem.kinds["day"] == "date"
    assert problem.frame.day.tolist() == days.tolist()


@pytest.mark.parametrize("expression", ["rows.day.dt.month", "rows.day.str[5:7].astype(int)"])
def test_a_model_gets_dates_as_dates_or_as_text_whichever_it_takes(expression, read, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "month.py").write_text(f"predict = lambda rows: {expression}")
    problem = read("day,y\n2024-01-05,1\n2024-03-05,2\n", f"{tmp_path}/month.py:predict")
    assert curves(problem).pd.tolist() == [1, 3]


@pytest.mark.parametrize(
    ("content", "message", "reading", "value"),
    [
        (
            "x,n\n01/02/2024,1\n03/04/2024,2\n",
            "--date-format",
            {"date_format": "%d/%m/%Y"},
            pd.Timestamp("2024-02-01"),
        ),
        ("x;n\n1.234;1\n12;2\n", "1.234 or 1234.*--decimal", {"decimal": ","}, 1234),
        ('x,n\n"1,234",1\n12,2\n', "1.234 or 1234.*--decimal", {"decimal": ","}, 1.234),
        ("5,1.5\n6,2.5\n7,3.5\n", "--header-row 0", {"header_row": 0}, 5),
        (
            "x,n\nabout 5,1\n" + "1,2\n3,4\n" * 9,
            "row 2 has 'about 5'.*--missing",
            {"missing": ("about 5",)},
            np.nan,
        ),
        ("x,n\n東京,1\n大阪,2\n".encode("utf-32"), "--encoding", {"encoding": "utf-32"}, "東京"),
    ],
    ids=["day or month", "point", "comma", "no header", "stray text", "encoding"],
)
def test_a_doubt_is_refused_and_its_flag_settles_it(content, message, reading, value, read_plain):
    with pytest.raises(PdpReportError, match=message):
        read_plain(content)
    np.testing.assert_equal(read_plain(content, reading=reading).frame.iloc[0, 0], value)


def test_a_title_nearly_as_wide_as_the_table_is_not_its_header(read_plain):
    assert list(read_plain("Report,May\na,b,c\n1,2,3\n4,5,6\n7,8,9\n").frame) == ["a", "b", "c"]


def test_dates_without_separators_are_read_on_request(read_plain):
    problem = read_plain("day,n\n20240105,199011\n20240206,20245\n", reading={"date_format": "%Y%m%d"})
    assert problem.kinds == {"day": "date", "n": "numeric"}


def test_a_column_with_both_decimal_marks_is_refused(read_plain):
    with pytest.raises(PdpReportError, match="Row 3 of column 'x' has '2,5', with another decimal mark"):
        read_plain("x;n\n1.5;1\n2,5;2\n3.5;3\n")


def test_a_list_of_codes_does_not_turn_decimal_points_into_grouping(read_plain):
    content = 'x,ids\n1.234,"1,2"\n2.345,"3,4"\n'
    with pytest.raises(PdpReportError, match=r"1\.234 or 1234.*--decimal"):
        read_plain(content)
    frame = read_plain(content, reading={"decimal": "."}, categorical="ids").frame
    assert frame.iloc[0].tolist() == [1.234, "1,2"]


def test_a_separator_can_be_named(read):
    assert_is_the_clean_table(read(text(sep=" ", na_rep="NA"), reading={"separator": "space"}))


def test_another_column_settles_the_decimal_mark(read_plain):
    assert read_plain("x;n\n1.234;0,5\n12;2\n").frame.x.tolist() == [1234, 12]
    assert read_plain("x;n\n1.234;0.5\n12;2\n").frame.x.tolist() == [1.234, 12]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (text().partition("\n")[0], "no rows"),
        (text() + "1,2\n", "Row 42 has 2 fields, but the others have 5"),
        (text(sep=" "), "single column. Name its --separator"),
        (text() + text(TABLE.iloc[:, ::-1]), "Row 42 has the column names again, in another order"),
        (text().replace("income", "age", 1), "more than one column named 'age'"),
        (text().replace("income", "wage", 1), "lacks 1 column that the model reads: 'income'"),
        (text().replace(",y\n", ",yy\n", 1), "no target column 'y'. Did you mean 'yy'"),
        (text().replace("Oslo", '"Oslo', 1), "opens a quote that is never closed"),
        (text() + '1,2,Oslo,10,"3\n' + text(header=False), "Row 42 opens a quote"),
        (text() + text(header=False) * 3 + '1,2,Oslo,10,"3\n' + text(header=False), "Row 162 opens a quote"),
        (text() + text(header=False) * 3 + '1,2,"Oslo,10,3\n' + text(header=False), "Row 162 opens a quote"),
        (gzip.compress(text().encode())[:-30], "may be damaged"),
        (TABLE.to_parquet()[:-30], "may be damaged"),
        (b"PK\x03\x04" + bytes(50), "cannot be read as a workbook"),
        (bytes(range(256)) * 9, "not Parquet, Excel, or text"),
    ],
    ids=range(16),
)
def test_a_broken_file_is_refused_with_the_cause(content, message, read):
    with pytest.raises(PdpReportError, match=message):
        read(content)


def test_an_address_is_never_fetched(model_file, tmp_path):
    with pytest.raises(PdpReportError, match="Give a local"):
        problem_from(model_file, type(tmp_path)("file://" + str(written(TABLE, tmp_path))))


def test_tables_past_the_limits_are_refused(read, tmp_path, monkeypatch):
    with pytest.raises(PdpReportError, match="columns, and the limit is 10,000"):
        read(",".join(f"c{n}" for n in range(10_050)) + "\n" + "1," * 10_049 + "1\n")
    with zipfile.ZipFile(tmp_path / "far.xlsx", "w") as book:
        book.writestr("xl/worksheets/sheet1.xml", '<worksheet><dimension ref="A1:XFD1048576"/>')
    with pytest.raises(PdpReportError, match="over the limit"):
        read((tmp_path / "far.xlsx").read_bytes())
    with pytest.raises(PdpReportError, match="over the limit of 8 GiB"):
        read(gzip.compress(b"1,2\n" * 2**21) * 1200)
    monkeypatch.setattr(limits, "MAX_TABLE_BYTES", 50_000)
    for packed in (gzip.compress(b"1,2\n" * 20_000), pd.DataFrame({"a": [0] * 20_000}).to_parquet()):
        assert len(packed) < 50_000
        with pytest.raises(PdpReportError, match="over the limit"):
            read(packed)


@pytest.mark.parametrize("copies", [1, 300])
@pytest.mark.parametrize(
    ("level", "encoding"),
    [(level, "utf-8") for level in ("≤50K", "−3 °C", "№ 5", "€", "É", "東京")]
    + [(level, "cp1252") for level in ("Zürich", "€", "“x” – y", "É")],
)
def test_one_sign_settles_the_encoding(level, encoding, copies, read_plain):
    problem = read_plain(("x,g\n" + "1,Bern\n2,Oslo\n" * copies + f"3,{level}\n").encode(encoding))
    assert problem.frame.g.iloc[-1] == level
    assert ("Windows-1252" in messages(problem)) == (encoding == "cp1252")


@pytest.mark.parametrize(
    ("content", "code"),
    [
        ("x,n\n1.5,1\n-200.0,2\n3,3\n", "-200"),
        ("x,n\n1.5,1\n-200,2\n3,3\n", "-200.00"),
        ("x,n\n1.5,1\n-2e2,2\n3,3\n", "-200"),
        ("x;n\n1,5;1\n-200,0;2\n3;3\n", "-200"),
        (pd.DataFrame({"x": [1.5, -200, 3], "n": [1, 2, 3]}).to_parquet(), "-200"),
    ],
    ids=range(5),
)
def test_a_missing_code_is_found_however_the_number_is_written(content, code, read_plain):
    np.testing.assert_array_equal(read_plain(content, reading={"missing": (code,)}).frame.x, [1.5, np.nan, 3])


@pytest.mark.parametrize("rows", [[], [["x", "n"]], [["x", "n"], ["", ""]]])
def test_a_workbook_without_rows_is_refused(rows, read_plain):
    pd.DataFrame(rows).to_excel(book := io.BytesIO(), header=False, index=False, engine="xlsxwriter")
    with pytest.raises(PdpReportError, match=r"is empty|no rows"):
        read_plain(book.getvalue())
