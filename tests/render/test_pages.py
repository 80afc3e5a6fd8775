"""The PDF and the HTML."""

import base64
import re
import subprocess
import sys

import matplotlib
import pypdf
import pytest
from PIL import Image

import pdpreport
from pdpreport import PdpReportError
from tests.render.readers import assert_contents_are_right, assert_sound_in_browser, conforms
from tests.support import html_text, normal_frame, pdf_pages

pytestmark = pytest.mark.slow


def tiny_report(**config):
    return pdpreport.explain(lambda rows: rows["a"], normal_frame(60, "a"), grid_points=3, config=config)


def test_the_pdf_is_tagged_titled_and_bookmarked_with_vector_charts(files):
    pdf = pypdf.PdfReader(files / "out.pdf")
    root = pdf.trailer["/Root"]
    assert (pdf.metadata.title, root["/Lang"], root["/MarkInfo"]["/Marked"].value) == (
        "Test model",
        "en",
        True,
    )
    assert {"Overview", "Checks", "Changes", "Features"} <= {
        mark.title for mark in pdf.outline if not isinstance(mark, list)
    }
    assert not any(page.images for page in pdf.pages)
    assert [round(side) for side in pdf.pages[0].mediabox[2:]] == [595, 842]
    assert_contents_are_right(files / "out.pdf", ["Checks", "Changes", "size", "colour", "idle", "Record"])


def test_a_failed_check_is_on_the_first_page(files):
    assert "The curve of size should be decreasing" in " ".join(pdf_pages(files / "out.pdf")[0].split())


@pytest.mark.parametrize(("name", "flavour"), [("out.pdf", "ua1"), ("archive.pdf", "3a")])
def test_verapdf_accepts_both_kinds(files, name, flavour):
    assert conforms(files / name, flavour).startswith("PASS")


def test_letter_paper_with_a_logo_is_a_valid_archive(tmp_path):
    Image.new("RGBA", (90, 30), (10, 60, 120, 200)).save(tmp_path / "logo.png")
    tiny_report(report={"paper": "letter", "logo": tmp_path / "logo.png"}).save(
        tmp_path / "out.pdf", archive=True
    )
    first = pypdf.PdfReader(tmp_path / "out.pdf").pages[0]
    assert (list(first.mediabox[2:]), len(first.images)) == ([612, 792], 1)
    assert conforms(tmp_path / "out.pdf", "3a").startswith("PASS")


def test_the_html_is_sound_and_prints_as_pages(files, browser, tmp_path):
    text = assert_sound_in_browser(browser, files / "out.html")
    assert "Owner’s comment. Known to rise." in text
    assert not re.search(r"\b(causes?|caused|fair|compliant|nan|None(?!:| of| were))\b", text)
    page = browser.new_page()
    page.goto((files / "out.html").as_uri())
    page.pdf(path=tmp_path / "printed.pdf", prefer_css_page_size=True)
    assert "colour" in [sheet.split()[0] for sheet in pdf_pages(tmp_path / "printed.pdf")]


def test_charts_have_alternative_text_that_says_what_they_show(files):
    alts = re.findall(r'alt="([^"]*)"', (files / "out.html").read_text(encoding="utf-8"))
    assert any(
        re.match(r"Partial dependence of the prediction on size\. As size goes from \S+ to \S+ m,", alt)
        for alt in alts
    )


def test_method_notes_describe_this_run(files, report, tmp_path):
    full, tiny = html_text(report, tmp_path), html_text(tiny_report(), tmp_path)
    assert "up to 9 even steps" not in full
    assert "the baseline’s grid" in full
    assert "up to 3 even steps between percentiles 5 and 95" in tiny
    assert [topic in full for topic in ("Groups.", "Expectations.")] == [True, True]
    assert [topic in tiny for topic in ("Groups.", "Expectations.")] == [False, False]


def test_the_callers_matplotlib_style_neither_leaks_in_nor_is_changed(files, report, tmp_path):
    with matplotlib.rc_context(
        {"patch.linewidth": 9, "font.size": 30, "text.usetex": True, "path.sketch": (1, 99, 2)}
    ):
        before = dict(matplotlib.rcParams)
        report.save(tmp_path / "out.html")
        assert dict(matplotlib.rcParams) == before
    assert (tmp_path / "out.html").read_bytes() == (files / "out.html").read_bytes()


def test_charts_are_the_same_from_worker_processes(files, tmp_path, monkeypatch):
    monkeypatch.setattr("pdpreport.render.drawing.pictures._PICTURES_PER_WORKER", 5)
    pdpreport.load(files / "out.json").save(tmp_path / "out.html")
    assert (tmp_path / "out.html").read_bytes() == (files / "out.html").read_bytes()


def test_a_report_shows_itself_in_a_notebook(report, browser):
    page = browser.new_page()
    page.set_content(report._repr_html_())
    assert page.frame_locator("iframe").locator("h1").inner_text() == "Test model"
    assert repr(report).startswith("<pdpreport.Report: 5 features")


def test_without_pango_html_works_and_pdf_says_what_to_install(files, tmp_path):
    (tmp_path / "weasyprint.py").write_text(
        "print('a banner')\nraise OSError('cannot load library libpango-1.0-0')"
    )

    def render(name):
        command = [sys.executable, "-m", "pdpreport", "render", files / "out.json", "-q", "-o", name]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    refused = render("out.pdf")
    assert (refused.returncode, refused.stdout) == (2, "")
    assert "apt-get install libpango" in refused.stderr
    render("out.html")
    assert (tmp_path / "out.html").read_bytes() == (files / "out.html").read_bytes()


def test_a_character_that_no_font_has_is_a_warning_and_stops_an_archive(tmp_path):
    report = tiny_report(report={"title": "Unassigned \U000e0999\U0003fff0"})
    with pytest.warns(UserWarning, match="No installed font"):
        report.save(tmp_path / "out.pdf")
    with pytest.raises(PdpReportError, match="PDF/A does not allow"):
        report.save(tmp_path / "out.pdf", archive=True)


def test_a_custom_block_and_css_leave_the_rest_in_place(tmp_path):
    (tmp_path / "custom.html").write_text(
        "{% block sign_off %}{{ super() }}<p>Filed as {{ title }}.</p>{% endblock %}"
    )
    (tmp_path / "custom.css").write_text("h1 { color: #b00020; }")
    tiny_report(report={"title": "A<b>"}).save(tmp_path / "out" / "r.html", templates=tmp_path)
    page = (tmp_path / "out" / "r.html").read_text(encoding="utf-8")
    assert all(part in page for part in ("Filed as A&lt;b&gt;.", "#b00020", "Signature", "What was done"))


BROKEN_SVG = "data:image/svg+xml;base64," + base64.b64encode(b"<svg><oops").decode()


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("{% block apendix %}{% endblock %}", "Did you mean 'appendix'"),
        ("{% block appendix %}{{ titel }}{% endblock %}", "'titel' is undefined"),
        ("{% block appendix %}\n{{ title {% endblock %}", "line 2"),
        ("<p>Outside any block</p>", "has no block"),
        ("{% block appendix %}{{ title.__class__.__mro__ }}{% endblock %}", "unsafe"),
        ('{% block appendix %}<img alt="x" src="LOCAL">{% endblock %}', "only data: URLs"),
        (
            f'{{% block appendix %}}<img alt="x" src="{BROKEN_SVG}">{{% endblock %}}',
            "in full",
        ),
    ],
)
def test_a_faulty_template_stops_the_run_and_earlier_files_stay_whole(tmp_path, template, message):
    Image.new("RGB", (4, 4)).save(tmp_path / "local.png")
    (tmp_path / "custom.html").write_text(template.replace("LOCAL", (tmp_path / "local.png").as_uri()))
    (tmp_path / "r.json").write_text("earlier")
    with pytest.raises(PdpReportError, match=message):
        tiny_report().save(tmp_path / "r.json", tmp_path / "r.pdf", templates=tmp_path)
    assert (tmp_path / "r.json").read_text() == "earlier"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["custom.html", "local.png", "r.json"]


def test_chart_labels_stay_inside_their_picture_in_a_wide_font(browser, tmp_path):
    rows = normal_frame(60, "a").assign(band=["501 - 1000 DM", "fully repaid at this bank"] * 30)
    pdpreport.explain(lambda rows: rows["a"] + rows["band"].str.len(), rows).save(tmp_path / "out.html")
    found = re.findall(r"svg\+xml;base64,([^\"]+)", (tmp_path / "out.html").read_text(encoding="utf-8"))
    charts = [chart for chart in map(base64.b64decode, found) if b"fully repaid" in chart]
    page = browser.new_page()
    page.set_content("<style>text { font-family: 'DejaVu Sans' }</style>" + b"".join(charts).decode())
    assert len(charts) > 1
    assert page.evaluate("Math.min(...[...document.querySelectorAll('text')].map(t => t.getBBox().x))") > -0.5


def test_every_released_block_and_variable_still_works(report, tmp_path):
    blocks = "first_page contents overview findings data independence checks changes features interactions"
    blocks = [*blocks.split(), "methods", "record", "sign_off"]
    variables = (
        "title date passed details.version findings[0].code checks[0].blocks_release explanation.data.rows"
    )
    template = "".join(f"{{% block {name} %}}[{name}]{{{{ super() }}}}{{% endblock %}}" for name in blocks)
    template += (
        "{% block appendix %}"
        + "|".join(f"{{{{ {name} }}}}" for name in variables.split())
        + "{% endblock %}"
    )
    (tmp_path / "custom.html").write_text(template)
    report.save(tmp_path / "r.html", templates=tmp_path)
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert re.findall(r"\[(\w+)\]\s*<section", page) == blocks
    assert "Test model|2023-11-14|False|2|check-failed|True|240" in page
