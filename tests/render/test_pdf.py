import base64
import re
import subprocess

import matplotlib
import pypdf
import pytest
from PIL import Image
from sklearn.datasets import load_wine
from sklearn.ensemble import RandomForestClassifier

import pdpreport
from pdpreport import PdpReportError
from pdpreport.render.blocks import FirstPage, Paragraph
from pdpreport.render.formats.pdf import _first_page_tightness, write_pdf
from pdpreport.render.formats.pdf_pages import read_stamp
from pdpreport.render.publication import Publication
from tests.render.readers import assert_contents_are_right, assert_within, conforms, content
from tests.render.test_pages import tiny_report
from tests.support import pdf_pages, program

pytestmark = pytest.mark.slow
CREATED = "2024-01-01T00:00:00+00:00"


def test_it_is_tagged_titled_and_bookmarked_with_vector_charts(files):
    pdf = pypdf.PdfReader(files / "out.pdf")
    root = pdf.trailer["/Root"]
    assert (root["/Lang"], root["/MarkInfo"]["/Marked"].value) == ("en", True)
    assert pdf.metadata.title == "Test model"
    assert {"Contents", "Glossary", "Record"} <= {
        mark.title for mark in pdf.outline if isinstance(mark, dict)
    }
    assert not any(page.images for page in pdf.pages)
    assert [round(side) for side in pdf.pages[0].mediabox[2:]] == [595, 842]
    assert_contents_are_right(files / "out.pdf", ["Checks", "Overview", "Changes"])
    assert all("Test model, version 2" in page.splitlines()[-1] for page in pdf_pages(files / "out.pdf"))


def test_its_stamp_names_what_drew_it(files):
    assert re.fullmatch(
        rf"WeasyPrint \S+, Pango \d+, matplotlib {re.escape(matplotlib.__version__)}",
        read_stamp(files / "archive.pdf").layout,
    )


def test_the_same_results_give_the_same_bytes(report, files):
    assert content(report, ".pdf") == (files / "out.pdf").read_bytes()


def test_a_failed_check_is_on_the_first_page(report, files):
    assert report.table("checks")["detail"][0].partition(". ")[0] in " ".join(
        pdf_pages(files / "out.pdf")[0].split()
    )


@pytest.mark.parametrize(("name", "flavour"), [("out.pdf", "ua1"), ("archive.pdf", "3a")])
def test_verapdf_accepts_both_kinds(files, name, flavour):
    assert conforms(files / name, flavour).startswith("PASS")


def test_letter_paper_with_a_logo_is_a_valid_archive(tmp_path):
    Image.new("RGBA", (90, 30), (10, 60, 120, 200)).save(tmp_path / "logo.png")
    report = tiny_report(report={"paper": "letter", "logo": tmp_path / "logo.png"})
    report.save(tmp_path / "out.pdf", archive=True, detail="brief")
    first = pypdf.PdfReader(tmp_path / "out.pdf").pages[0]
    assert (list(first.mediabox[2:]), len(first.images)) == ([612, 792], 1)
    assert conforms(tmp_path / "out.pdf", "3a").startswith("PASS")


def test_a_character_that_no_font_has_is_a_warning_and_stops_an_archive():
    page = '<html lang="en"><title>Title</title>Unassigned \U000e0999\U0003fff0'
    with pytest.warns(UserWarning, match="No installed font"):
        write_pdf(page, CREATED, None, "")
    with pytest.raises(PdpReportError, match="PDF/A does not allow"):
        write_pdf(page, CREATED, b"{}", "")


def test_an_image_that_is_a_file_or_is_broken_stops_it(tmp_path):
    Image.new("RGB", (4, 4)).save(tmp_path / "local.png")
    broken = "data:image/svg+xml;base64," + base64.b64encode(b"<svg><oops").decode()
    for source, message in (((tmp_path / "local.png").as_uri(), "only data: URLs"), (broken, "in full")):
        with pytest.raises(PdpReportError, match=message):
            write_pdf(f'<html lang="en"><title>Title</title><img alt="x" src="{source}">', CREATED, None, "")


def test_no_text_is_too_small(files):
    command = [program("pdftohtml"), "-xml", "-stdout", "-zoom", "3", "-i", files / "out.pdf"]
    pages = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    sizes = {
        name: float(size) / 3 for name, size in re.findall(r'fontspec id="(\d+)" size="([\d.]+)"', pages)
    }
    lines = re.findall(r'font="(\d+)">(.*?)</text>', pages)
    assert min(sizes.values()) >= 7
    assert min(sizes[font] for font, text in lines if text.endswith(".") and len(text.split()) > 5) >= 9


def test_brief_is_about_four_pages(report, tmp_path):
    report.save(tmp_path / "brief.pdf", detail="brief")
    assert_within(tmp_path / "brief.pdf", pages=4)
    assert "Signature" in pdf_pages(tmp_path / "brief.pdf")[-1]


def test_thirteen_features_take_twelve_pages(tmp_path):
    rows, y = load_wine(return_X_y=True, as_frame=True)
    pdpreport.explain(RandomForestClassifier(30, random_state=0).fit(rows, y), rows, y).save(
        tmp_path / "r.pdf"
    )
    assert_within(tmp_path / "r.pdf", pages=12, words=3_500)


def test_a_crowded_first_page_is_set_more_tightly_until_it_is_one_page(report):
    def tightness(lines):
        publication = Publication(report._review)
        first_page = FirstPage([Paragraph("\n".join(["A line."] * lines))])
        publication.sections.update({name: [] for name in publication.sections}, first_page=[first_page])
        return _first_page_tightness(publication)

    # The page has 745 points, and a line has 13.6 when loose and 10.8 when tightest.
    assert [tightness(lines) for lines in (53, 56, 68, 71)] == [0, 1, 3, 0]
