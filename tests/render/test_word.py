import html
import io
import re
import zipfile
from pathlib import Path

import docx
import pytest
from docx.shared import RGBColor

from pdpreport.base.zipping import unzipped, zipped
from tests.render.readers import as_pdf
from tests.support import run_cli


def test_it_has_the_reports_own_headings_tables_and_pictures(publication, page):
    document = docx.Document(io.BytesIO(publication.content(".docx")))
    headings = [line.text for line in document.paragraphs if re.match("Title|Heading", line.style.name)]
    on_the_page = map(html.unescape, re.findall(r"<h\d>(.*?)</h", page))
    assert headings == [heading for heading in on_the_page if heading != "Contents"]
    body, shown = document.element.body, re.sub(r"<details>.*?</details>", "", page, flags=re.S)
    assert len(body.xpath(".//w:tblStyle")) == shown.count("<table") - 1  # the contents are a field
    assert len(body.xpath(".//w:tblHeader")) == shown.count("<thead")
    assert body.xpath(".//wp:docPr/@descr") == list(map(html.unescape, re.findall(r' alt="([^"]*)"', page)))
    codes = [code.text.split() for code in body.xpath(".//w:instrText")]
    assert sum(code[:2] == ["SEQ", "Figure"] for code in codes) > 4
    assert sum(code[0] == "TOC" for code in codes) == 1
    targets = {*body.xpath(".//w:hyperlink/@w:anchor"), *(code[1] for code in codes if code[0] == "PAGEREF")}
    assert len(targets) > 10
    assert targets <= set(body.xpath(".//w:bookmarkStart/@w:name"))


@pytest.mark.slow
def test_libreoffice_lays_it_out_with_the_right_page_numbers(publication, tmp_path):
    (tmp_path / "out.docx").write_bytes(publication.content(".docx"))
    pages = as_pdf(tmp_path / "out.docx")
    assert all(f"Page {number} of {len(pages)}" in page for number, page in enumerate(pages, start=1))
    number = re.search(r"Page (\d+)(?! of)", pages[0])[1]  # of the failed check
    assert int(number) > 1
    assert "size" in pages[int(number) - 1].lower()
    assert "Signature" in pages[-1]


@pytest.mark.parametrize("suffix", [".docx", ".dotx"])
def test_a_template_gives_its_styles_header_and_footer_and_not_its_text(report, tmp_path, suffix):
    template = docx.Document()
    template.add_paragraph("Text of the template")
    template.sections[0].header.paragraphs[0].text, template.sections[0].footer.paragraphs[0].text = (
        "House header",
        "House footer",
    )
    template.add_section()  # which has the first one's header
    template.styles["Heading 1"].font.color.rgb = RGBColor(1, 2, 3)
    for name in ("Heading 2", "Caption", "List Bullet"):  # Word saves only the styles that were used
        template.styles[name].delete()
    template.save(tmp_path / "house.docx")
    with zipfile.ZipFile(tmp_path / "house.docx") as archive:
        parts = unzipped(archive)
    parts["[Content_Types].xml"] = parts["[Content_Types].xml"].replace(b"document.main", b"template.main")
    (tmp_path / "house.dotx").write_bytes(zipped(parts))

    report.save(tmp_path / "out.docx", word_template=tmp_path / f"house{suffix}", detail="brief")
    document = docx.Document(tmp_path / "out.docx")
    (section,) = document.sections
    assert [paragraph.text for paragraph in section.header.paragraphs] == ["House header"]
    assert [paragraph.text for paragraph in section.footer.paragraphs] == ["House footer", "Page 1 of 1"]
    assert document.styles["Heading 1"].font.color.rgb == RGBColor(1, 2, 3)
    assert "Heading 2" in {paragraph.style.name for paragraph in document.paragraphs}
    assert "Text of the template" not in document.element.xml


@pytest.mark.parametrize(
    ("template", "output", "message"),
    [
        ("data.csv", "out.docx", "is no Word file"),
        ("book.xlsx", "out.docx", "is no Word file"),
        ("none.docx", "out.docx", "does not exist"),
        ("out.docx", "out.docx", "would replace the Word template"),
        ("out.docx", "out.html", "no Word file was asked for"),
    ],
)
def test_a_bad_template_is_refused_and_earlier_files_stay(
    tmp_path, monkeypatch, publication, template, output, message
):
    monkeypatch.chdir(tmp_path)
    for name in ("out.json", "data.csv", "book.xlsx", "out.docx"):
        Path(name).write_bytes(publication.content(Path(name).suffix))
    done = run_cli("render", "out.json", "-o", output, "--word-template", template)
    assert (done.exit_code, message in done.output) == (2, True)
    assert Path("out.docx").read_bytes() == publication.content(".docx")
