"""Tables, the workbook, the email draft and the Markdown summary."""

import email
import email.policy
import io
import json
import re

import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt
from PIL import Image

import pdpreport
from pdpreport import PdpReportError
from pdpreport.render.blocks import Items, Paragraph, number_table, strong
from pdpreport.render.formats import markdown
from tests.render.readers import content, words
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
def test_every_table_has_its_columns_and_its_sheet(report, publication, name):
    table, sheet = (
        report.table(name),
        pd.read_excel(io.BytesIO(publication.content(".xlsx")), name, engine="calamine"),
    )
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


def test_the_csv_is_the_pd_table_to_the_last_digit(report, publication):
    written = pd.read_csv(io.BytesIO(publication.content(".csv")), dtype=str)
    assert list(map(float, written["pd"])) == list(report.table("pd")["pd"])
    assert list(written["value"].isna()) == list(report.table("pd")["value"].isna())


def test_the_email_is_a_draft_with_a_summary_pictures_and_the_pdf(report, monkeypatch):
    monkeypatch.setattr("pdpreport.render.formats.pdf.write", lambda publication: b"%PDF")
    message = email.message_from_bytes(content(report, ".eml"), policy=email.policy.default)
    assert not any(part.defects for part in message.walk())
    assert message["Subject"] == "For review: Test model, version 2 (checks not passed)"
    assert [(person.display_name, person.addr_spec) for person in message["To"].addresses] == [
        ("Risk, Group", "risk@example.org")
    ]
    assert message["X-Unsent"] == "1"
    parts = {part.get_content_type(): part for part in message.walk()}
    assert parts["application/pdf"].get_content() == b"%PDF"
    plain, rich = (parts[kind].get_content() for kind in ("text/plain", "text/html"))
    pictures = [part for part in message.walk() if part.get_content_type() == "image/png"]
    assert re.findall(r'src="cid:([^"]*)"', rich) == [part["Content-ID"][1:-1] for part in pictures]
    assert sum(Image.open(io.BytesIO(part.get_content())).width for part in pictures) > 600
    assert not re.search("svg|class=|<style", rich)
    for text in (" ".join(plain.split()), words(rich)):
        assert "not passed" in text.lower()
        assert report.table("checks")["detail"][0].partition(". ")[0] in text
        assert "independen" in text


def test_a_large_email_gets_a_warning(report, monkeypatch):
    monkeypatch.setattr("pdpreport.render.formats.pdf.write", lambda publication: bytes(8_000_000))
    with pytest.warns(UserWarning, match="refuse more than 10 MB"):
        content(report, ".eml")


def test_the_markdown_summary_leads_with_the_checks(report, publication):
    summary = publication.content(".md").decode()
    assert summary.startswith("## Test model, version 2\n")
    verdict = summary.partition("###")[0]
    assert "not passed" in verdict.lower()
    assert report.table("checks")["detail"][0].partition(". ")[0] in verdict


def test_markdown_shows_users_text_as_it_is():
    texts = ["1. first", "- dash", "# head", "*a* _b_ `c` [d](e) <f> &amp;", "a | b", "---"]
    for text in texts:
        blocks = [Paragraph(text), Items([[strong(text), " ", text]]), number_table(["x"], [[text]])]
        shown = MarkdownIt().enable("table").render("\n\n".join(map(markdown._block, blocks)))
        assert words(re.sub("</?strong>", "", shown)) == f"{text} {text} {text} x {text}"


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
