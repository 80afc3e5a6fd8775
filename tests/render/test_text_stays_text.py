import base64
import csv
import email
import email.policy
import re
import zipfile
from xml.etree import ElementTree

import docx
import numpy as np
import openpyxl
import pandas as pd
import pytest

import pdpreport
from tests.render.readers import assert_sound_in_browser
from tests.support import pdf_pages

SCRIPT, JINJA, DOLLARS, FORMULA = "<script>alert(1)</script>", "{{7*7}}", "$10k to $20k", "=1+1"
LONG, CSS = "w" * 200, '"; } </style> body { display: none'
TEXTS = [SCRIPT, JINJA, DOLLARS, FORMULA, "_x", "a$$b", "bell\x07", "収入", LONG]
pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    generator = np.random.default_rng(0)
    codes = generator.integers(0, len(TEXTS), 200)
    rows = pd.DataFrame({SCRIPT: np.array(TEXTS)[codes], LONG: codes + generator.normal(size=200) / 9})
    rows[FORMULA] = rows["収入\x1b"] = generator.normal(size=200)
    report = pdpreport.explain(
        lambda rows: rows[SCRIPT].str.len() % 7 + rows[LONG] * rows[FORMULA],
        rows,
        grid_points=4,
        groups={JINJA: [LONG, FORMULA]},
        config={
            "report": {
                "title": CSS + "\r\nBcc: x@example.org",
                "owner": SCRIPT,
                "version": JINJA,
                "purpose": "data:image/\x07",
            },
            "features": {LONG: {"comment": SCRIPT, "unit": DOLLARS, "expect": "flat"}},
        },
    )
    folder = tmp_path_factory.mktemp("text")
    report.save(
        *(
            folder / f"out.{suffix}"
            for suffix in ("html", "pdf", "csv", "xlsx", "md", "eml", "json", "docx", "zip")
        )
    )
    return folder


def test_html(folder, browser):
    text = assert_sound_in_browser(browser, folder / "out.html")
    assert all(part in text for part in (SCRIPT, JINJA, DOLLARS, LONG, CSS, "収入", r"bell\x07"))
    assert not re.search("[\x07\x1b]", text)


def test_svg(folder):
    pictures = re.findall(r"svg\+xml;base64,([^\"]*)", (folder / "out.html").read_text(encoding="utf-8"))
    trees = (ElementTree.fromstring(base64.b64decode(picture)) for picture in pictures)
    elements = [element for tree in trees for element in tree.iter()]
    assert {element.tag.rpartition("}")[2] for element in elements} <= {
        "svg",
        "g",
        "defs",
        "clipPath",
        "rect",
        "use",
        "pattern",
        "path",
        "text",
    }
    assert {SCRIPT, JINJA, DOLLARS, "_x", "a$$b", "収入", r"bell\x07"} <= {
        element.text for element in elements
    }


def test_pdf(folder):
    text = " ".join(" ".join(pdf_pages(folder / "out.pdf")).split())
    assert all(part in text for part in (SCRIPT, JINJA, DOLLARS, "</style>", "収入"))


def test_spreadsheets(folder):
    with (folder / "out.csv").open(encoding="utf-8", newline="") as file:
        cells = {cell for row in csv.reader(file) for cell in row}
    assert {"'=1+1", DOLLARS, LONG} <= cells
    assert FORMULA not in cells
    cells = [cell for sheet in openpyxl.load_workbook(folder / "out.xlsx") for row in sheet for cell in row]
    assert {cell.data_type for cell in cells if cell.value == FORMULA} == {"s"}


def test_markdown_and_email(folder):
    summary = (folder / "out.md").read_text(encoding="utf-8")
    assert "<" not in summary
    assert r"\$10k to \$20k" in summary
    message = email.message_from_bytes((folder / "out.eml").read_bytes(), policy=email.policy.default)
    assert "Bcc" not in message
    assert "<script" not in message.get_body(("html",)).get_content()


def test_the_results_keep_the_text_exactly(folder):
    assert set(pdpreport.load(folder / "out.json").table("pd").query("feature == @SCRIPT")["value"]) == set(
        TEXTS
    )


def test_word(folder):
    text = "".join(docx.Document(folder / "out.docx").element.body.xpath(".//w:t/text()"))
    assert all(part in text for part in (SCRIPT, JINJA, DOLLARS, LONG, CSS, "収入", r"\x1b"))


def test_the_names_of_figures_are_safe_and_their_index_is_text(folder):
    with zipfile.ZipFile(folder / "out.zip") as archive:
        assert all(re.fullmatch(r"[a-z0-9-]{1,90}\.(png|svg|csv)", name) for name in archive.namelist())
        assert any(SCRIPT in title for title in pd.read_csv(archive.open("index.csv"))["title"])
