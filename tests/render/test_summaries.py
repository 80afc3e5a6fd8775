"""Tables, the workbook, the email draft and the Markdown summary."""

import email
import email.policy
import io
import json

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import pdpreport
from pdpreport import PdpReportError
from tests.support import normal_frame

CONTRACT = {
    "pd": "feature output value pd",
    "binned": "feature output lower upper level rows weight predicted predicted_sd actual",
    "pairs": "feature_a feature_b output value_a value_b pd",
    "ale": "feature output value ale",
    "features": "feature kind importance shape dependence partner unlikely_share skipped",
    "interactions": "feature_a feature_b output h2 h",
    "findings": "code severity feature message",
    "checks": "check feature passed detail",
    "changes": "feature output max_change mean_change",
}


@pytest.mark.parametrize("name", CONTRACT)
def test_every_table_has_its_columns_and_its_sheet(report, files, name):
    table, sheet = report.table(name), pd.read_excel(files / "out.xlsx", sheet_name=name, engine="openpyxl")
    assert set(CONTRACT[name].split()) <= set(table)
    assert sheet.shape == table.shape
    assert len(table)
    for column in table.select_dtypes("float"):
        np.testing.assert_allclose(sheet[column], table[column], rtol=1e-14)


def test_an_unknown_table_or_suffix_is_refused(report, tmp_path):
    with pytest.raises(PdpReportError, match="Did you mean 'findings'"):
        report.table("finding")
    with pytest.raises(PdpReportError, match=r"\.pdf, \.html"):
        report.save(tmp_path / "out.odt")


def test_the_csv_is_the_pd_table_to_the_last_digit(report, files):
    written = pd.read_csv(files / "out.csv", dtype=str)
    assert list(map(float, written["pd"])) == list(report.table("pd")["pd"])
    assert list(written["value"].isna()) == list(report.table("pd")["value"].isna())


def test_the_email_is_a_draft_with_a_summary_a_picture_and_the_pdf(files):
    message = email.message_from_bytes((files / "out.eml").read_bytes(), policy=email.policy.default)
    assert not any(part.defects for part in message.walk())
    assert message["Subject"] == "For review: Test model, version 2 (checks not passed)"
    assert [(each.display_name, each.addr_spec) for each in message["To"].addresses] == [
        ("Risk, Group", "risk@example.org")
    ]
    assert message["X-Unsent"] == "1"
    parts = {part.get_content_type(): part for part in message.walk()}
    assert parts["application/pdf"].get_content() == (files / "out.pdf").read_bytes()
    assert Image.open(io.BytesIO(parts["image/png"].get_content())).width > 600
    assert f'src="cid:{parts["image/png"]["Content-ID"][1:-1]}"' in parts["text/html"].get_content()
    for kind in ("text/plain", "text/html"):
        assert "The curve of size should be decreasing" in parts[kind].get_content()
        assert "assumes independent features" in parts[kind].get_content()
        assert "svg" not in parts[kind].get_content()


def test_a_large_email_gets_a_warning(tmp_path, monkeypatch):
    monkeypatch.setattr("pdpreport.render.formats.pdf.write_pdf", lambda *_: bytes(8_000_000))
    with pytest.warns(UserWarning, match="refuse more than 10 MB"):
        pdpreport.explain(lambda rows: rows["a"], normal_frame(60, "a")).save(tmp_path / "out.eml")


def test_the_markdown_summary_leads_with_the_checks(files):
    summary = (files / "out.md").read_text(encoding="utf-8")
    assert summary.startswith(
        "## Test model, version 2\n\n**Checks not passed.** 2 checks: 1 failed, 1 passed."
    )
    assert "| **failed** | The curve of size should be decreasing, with no tolerance |" in summary
    assert "### Changes from the baseline" in summary


def test_by_default_the_results_hold_no_individual_curve_and_no_lone_actual(tmp_path):
    rows = normal_frame(300, "abc").assign(b=lambda rows: rows["a"] + rows["b"] / 5)
    rows.loc[0, "a"], actual = np.nan, normal_frame(300, "y", seed=1)["y"]
    pdpreport.explain(lambda rows: rows.sum(axis=1) ** 2, rows, actual).save(tmp_path / "out.json")
    numbers = set()
    results = json.loads(
        (tmp_path / "out.json").read_text(), parse_float=lambda text: numbers.add(float(text))
    )
    assert not numbers & set(actual)
    assert all(feature["spread"]["lines"] == [] for feature in results["explanation"]["features"])
