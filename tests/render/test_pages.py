"""The PDF and the HTML."""

import base64
import re
import subprocess
import sys
from xml.etree import ElementTree

import matplotlib
import pypdf
import pytest
from PIL import Image
from sklearn.ensemble import RandomForestClassifier

import pdpreport
from pdpreport import PdpReportError
from tests.render.readers import assert_contents_are_right, assert_sound_in_browser, assert_within, conforms
from tests.support import html_text, normal_frame, pdf_pages, program, stored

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
    assert_contents_are_right(files / "out.pdf", ["Checks", "Changes", "Record"], ["size", "colour", "idle"])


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
    assert pdf_pages(tmp_path / "printed.pdf")[1].split()[0] == "Overview"


def test_charts_have_alternative_text_that_says_what_they_show(files):
    alts = re.findall(r'alt="([^"]*)"', (files / "out.html").read_text(encoding="utf-8"))
    assert any(
        re.match(r"Partial dependence of the prediction on size\. As size goes from \S+ to \S+ m,", alt)
        for alt in alts
    )


def test_method_notes_describe_this_run(files, report, tmp_path):
    full, tiny = (html_text(each, tmp_path, detail="full") for each in (report, tiny_report()))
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
    assert all(
        part in page
        for part in ("Filed as A&lt;b&gt;.", "#b00020", "Signature", "What the curves cannot show")
    )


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
    blocks = "first_page contents overview findings data checks changes independence features interactions"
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


@pytest.mark.parametrize("detail", ["standard", "full"])
def test_chart_text_is_readable_on_a_phone_and_in_forced_colours(detail, report, browser, tmp_path):
    report.save(tmp_path / "r.html", detail=detail)
    page = browser.new_page(
        viewport={"width": 390, "height": 800}, forced_colors="active", color_scheme="dark"
    )
    page.goto((tmp_path / "r.html").as_uri())
    charts = page.evaluate(
        "[...document.querySelectorAll('figure > img')].map(each => "
        "[each.src, each.getBoundingClientRect().width, getComputedStyle(each).backgroundColor])"
    )
    assert len(charts) > 8
    for source, width, background in charts:
        picture = ElementTree.fromstring(base64.b64decode(source.partition(",")[2])).attrib
        assert float(picture["font-size"]) * width / float(picture["viewBox"].split()[2]) >= 11
        assert background == "rgb(255, 255, 255)"
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_no_text_of_the_pdf_is_too_small(files):
    command = [program("pdftohtml"), "-xml", "-stdout", "-zoom", "3", "-i", files / "out.pdf"]
    pages = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    sizes = {
        name: float(size) / 3 for name, size in re.findall(r'fontspec id="(\d+)" size="([\d.]+)"', pages)
    }
    lines = re.findall(r'font="(\d+)">(.*?)</text>', pages)
    assert min(sizes.values()) >= 7
    assert min(sizes[font] for font, text in lines if text.endswith(".") and len(text.split()) > 5) >= 9


def test_everything_that_points_somewhere_is_a_link(files):
    page = (files / "out.html").read_text(encoding="utf-8")
    first, overview = (
        re.search(rf'<section[^>]*id="{name}".*?</section>', page, re.S)[0]
        for name in ("summary", "overview")
    )
    assert all(
        "<a " in row
        for row in re.findall(r'<table class="findings".*?</table>', first, re.S)[-1].split("<tr>")[1:]
    )
    assert not re.search(r"[ >](size|colour)[ ,.<]", re.sub(r"<a .*?</a>|<[^>]*>", " ", first))
    assert len(re.findall(r'<a href="#feature-\d"><img', overview)) == 5
    steps = re.findall(r'<p class="steps">(.*?)</p>', page)
    assert sorted(len(re.findall("<a ", each)) for each in steps) == [2, 2, 3, 3, 3]


def test_brief_is_about_four_pages_and_full_has_a_page_for_each_feature(report, tmp_path):
    report.save(tmp_path / "brief.pdf", detail="brief")
    assert_within(tmp_path / "brief.pdf", pages=4)
    assert "Signature" in pdf_pages(tmp_path / "brief.pdf")[-1]
    assert html_text(report, tmp_path, detail="full").count("this is not partial dependence") == 5
    with pytest.raises(PdpReportError, match="Did you mean 'brief'"):
        report.save(tmp_path / "r.pdf", detail="breif")


def test_thirteen_features_take_twelve_pages(tmp_path):
    from sklearn.datasets import load_wine

    rows, y = load_wine(return_X_y=True, as_frame=True)
    pdpreport.explain(RandomForestClassifier(30, random_state=0).fit(rows, y), rows, y).save(
        tmp_path / "r.pdf"
    )
    assert_within(tmp_path / "r.pdf", pages=12, words=3_500)


def test_the_sign_off_says_what_is_attested(tmp_path):
    details = {"model": "Motor frequency", "version": "3.1", "statement": "I accept this model for pricing."}
    report = tiny_report(report=details, features={"a": {"expect": "increasing"}})
    text, record = (
        html_text(report, tmp_path).partition("Sign-off I accept")[2],
        stored(report, tmp_path)["explanation"]["record"],
    )
    hashes = record["model_fingerprint"], record["data_fingerprint"], record["config"]["sha256"]
    assert all(
        part in text
        for part in ("Motor frequency, version 3.1", "1 check: 1 passed", *(each[:12] for each in hashes))
    )


def test_the_glossary_has_the_terms_that_are_used_and_no_others(report, tmp_path):
    used, few = (html_text(each, tmp_path).rpartition("Glossary")[2] for each in (report, tiny_report()))
    assert [term in used for term in ("ALE.", "Unlikely rows.", "Level shift.", "AUC.")] == [
        True,
        True,
        True,
        False,
    ]
    assert "Level shift." not in few
