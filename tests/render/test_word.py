import html
import re
import shutil
import subprocess
import zipfile
from pathlib import Path

import docx
import pytest
from docx.shared import RGBColor

from pdpreport.base.zipping import unzipped, zipped
from tests.support import pdf_pages, program, run_cli

pytestmark = pytest.mark.slow


def as_pdf(path):
    profile = f"-env:UserInstallation={(path.parent / 'profile').as_uri()}"
    subprocess.run(
        [
            program("soffice"),
            profile,
            "--headless",
            "--convert-to",
            "pdf",
            "--outdir",
            path.parent / "converted",
            path,
        ],
        check=True,
        capture_output=True,
    )
    return [" ".join(page.split()) for page in pdf_pages(path.parent / "converted" / f"{path.stem}.pdf")]


def test_it_has_the_reports_own_headings_tables_and_pictures(files):
    document, page = docx.Document(files / "out.docx"), (files / "out.html").read_text(encoding="utf-8")
    for style, tag in (("Title", "h1"), ("Heading 1", "h2"), ("Heading 2", "h3")):
        assert [each.text for each in document.paragraphs if each.style.name == style] == list(
            map(html.unescape, re.findall(f"<{tag}>(.*?)</", page))
        )
    body = document.element.body
    assert len(body.xpath(".//w:tblStyle")) == page.count("<table")
    assert len(body.xpath(".//w:tblHeader")) == page.count("<thead")
    codes = [each.text.split() for each in body.xpath(".//w:instrText")]
    assert sum(code[:2] == ["SEQ", "Figure"] for code in codes) == page.count("<figure")
    assert sum(code[0] == "TOC" for code in codes) == 1
    alts = [each.get("descr") for each in body.xpath(".//wp:docPr")]
    assert all(alts)
    assert any(alt.startswith("Partial dependence of the prediction on size. As size goes") for alt in alts)
    targets = {*body.xpath(".//w:hyperlink/@w:anchor"), *(code[1] for code in codes if code[0] == "PAGEREF")}
    assert len(targets) > 10
    assert targets <= set(body.xpath(".//w:bookmarkStart/@w:name"))


def test_libreoffice_lays_it_out_with_the_right_page_numbers(files, tmp_path):
    pages = as_pdf(Path(shutil.copy(files / "out.docx", tmp_path)))
    assert all(f"Page {number} of {len(pages)}" in page for number, page in enumerate(pages, start=1))
    rank, name, number = re.search(r" (1) (\w+) .*? (\d+) 2 \w", pages[1].partition("Table 1.")[2]).groups()
    assert f"{name} Rank {rank}" in pages[int(number) - 1]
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
    assert [each.text for each in section.header.paragraphs] == ["House header"]
    assert [each.text for each in section.footer.paragraphs] == ["House footer", "Page 1 of 1"]
    assert document.styles["Heading 1"].font.color.rgb == RGBColor(1, 2, 3)
    assert "Caption" in {each.style.name for each in document.paragraphs}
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
def test_a_bad_template_is_refused_and_earlier_files_stay(work, files, template, output, message):
    shutil.copy(files / "out.xlsx", "book.xlsx")
    shutil.copy(files / "out.docx", "out.docx")
    done = run_cli("render", files / "out.json", "-o", output, "--word-template", template)
    assert (done.exit_code, message in done.output) == (2, True)
    assert Path("out.docx").read_bytes() == (files / "out.docx").read_bytes()
