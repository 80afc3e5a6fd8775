import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

import pdpreport
from pdpreport.topics.tidy import tidy_tables
from tests.support import html_text, library


def test_the_first_sheet_explains_every_sheet_and_column(publication):
    guide, *sheets = openpyxl.load_workbook(io.BytesIO(publication.content(".xlsx")))
    said = {
        (sheet, column or None): text for sheet, column, text in guide.iter_rows(min_row=6, values_only=True)
    }
    assert {sheet.title for sheet in sheets} == set(tidy_tables())
    assert [sheet.title for sheet in sheets[:6]] == [
        "rating",
        "features",
        "findings",
        "checks",
        "changes",
        "pd",
    ]
    for sheet in sheets:
        assert all(said[sheet.title, column] for column in (None, *(cell.value for cell in sheet[1])))
        assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("A2", sheet.dimensions)


def test_one_format_serves_every_output(tmp_path):
    rows = pd.DataFrame({"share": np.arange(200) / 400, "income": 500.0 * (np.arange(200) * 7 % 200)})
    config = {
        "report": {"format": "currency", "unit": "€"},
        "features": {"share": {"format": "percent"}, "income": {"format": "thousands", "unit": "DM"}},
    }
    report = pdpreport.explain(
        lambda rows: 2_000 + 10_000 * rows["share"] + rows["income"] / 50,
        rows,
        config=config,
        values={"share": [0.1, 0.25, 0.4], "income": [5_000, 80_000]},
    )
    report.save(*(tmp_path / f"out.{suffix}" for suffix in ("md", "xlsx", "docx")))
    said, text = "from €3,995 to €6,995", html_text(report, tmp_path)
    assert said in text
    assert "5,000 DM" in text
    assert said in (tmp_path / "out.md").read_text(encoding="utf-8")
    assert any(said in line.text for line in library("docx").Document(tmp_path / "out.docx").paragraphs)
    share, *_, income = openpyxl.load_workbook(tmp_path / "out.xlsx")["pd"].iter_rows(min_row=2, min_col=3)
    assert [(cell.value, cell.number_format) for cell in (*share, income[0])] == [
        (0.1, "0.0%"),
        (pytest.approx(3995), r"\€#,##0"),
        (80_000, r"#,##0\ \D\M"),
    ]
    ax = report.plot("share", library("matplotlib.figure").Figure().subplots())
    assert (ax.xaxis.get_major_formatter()(0.25, 0), ax.yaxis.get_major_formatter()(5_000, 0)) == (
        "25%",
        "€5,000",
    )
