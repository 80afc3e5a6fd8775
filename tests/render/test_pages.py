"""The HTML as text, and users' templates."""

import html
import re
import subprocess
import sys
from dataclasses import is_dataclass
from pathlib import Path

import matplotlib
import pytest

import pdpreport
from pdpreport import PdpReportError
from pdpreport.base.words import mention
from pdpreport.render import blocks as b
from pdpreport.render.linking import linked
from pdpreport.render.templating import _BUILT_IN
from pdpreport.topics.record.glossary import with_glossary
from tests.render.readers import assert_links_lead_somewhere, content, section_of, words
from tests.support import normal_frame, rows_of, stored

BLOCKS = (
    "first_page contents checks findings sections data overview features changes comparisons independence "
    "interactions statistics methods record sign_off appendix"
)


def tiny_report(**config):
    return pdpreport.explain(lambda rows: rows["a"], normal_frame(60, "a"), grid_points=3, config=config)


@pytest.fixture(scope="module")
def tiny():
    return tiny_report(report={"title": "A<b>"})


def test_every_block_has_a_macro_and_no_module_has_markup():
    kinds = {name for name, kind in vars(b).items() if is_dataclass(kind)} - {"Column", "Definition"}
    assert kinds <= set(re.findall(r"macro (\w+)", (_BUILT_IN / "blocks.html").read_text(encoding="utf-8")))
    for module in Path(pdpreport.__file__).parent.rglob("*.py"):
        assert not re.search(r'</(div|p|td|a|span|iframe)>|class="', module.read_text(encoding="utf-8")), (
            module
        )


@pytest.mark.parametrize("detail", ["brief", "standard", "full"])
def test_every_link_leads_somewhere_and_no_heading_skips_a_level(report, page, detail):
    page = page if detail == "standard" else content(report, ".html", detail=detail).decode()
    assert_links_lead_somewhere(page)
    levels = list(map(int, re.findall(r"<h(\d)", page)))
    assert all(level <= before + 1 for before, level in zip([0, *levels], levels, strict=False))
    assert ('id="feature-1"' in page) == (detail != "brief")
    assert not re.search(r"\b(causes?|caused|fair|compliant|nan|None(?!:| of| were))\b|ufdd", words(page))


def test_an_unknown_detail_is_refused(report, tmp_path):
    with pytest.raises(PdpReportError, match="Did you mean 'brief'"):
        report.save(tmp_path / "r.pdf", detail="breif")


def test_a_mention_links_to_its_feature_or_else_to_the_overview_and_never_to_itself():
    said = b.Paragraph([mention("age", 1), b.strong(mention("pay", 2)), b.PageLink("nowhere")])
    sections = [
        b.section("Overview", "", said),
        b.section("Features", "", b.card("", said, anchor="feature-1")),
    ]
    overview, features = linked({"all": sections})["all"]
    assert overview.blocks[0].text == [[b.Link("age", "feature-1")], b.strong(["pay"]), ""]
    assert features.blocks[0].blocks[0].text == [["age"], b.strong([b.Link("pay", "overview")]), ""]


def test_the_contents_and_the_bar_list_the_sections_in_order(page):
    sections = re.findall(r'<section class="section" id="([^"]*)"', page)
    bar = re.search(r'<nav class="bar".*?</nav>', page, re.S)[0]
    assert {"checks", "overview", "features", "changes", "glossary", "record"} <= set(sections)
    assert re.findall(r'href="#([^"]*)"', section_of(page, "contents")) == sections
    assert re.findall(r'href="#([^"]*)"', bar) == ["summary", *sections]


def test_each_chart_has_alternative_text_and_its_exact_values_in_a_closed_table(report, page):
    figures = re.findall(r"<figure.*?</figure>", page, re.S)
    assert len(figures) > 8
    assert all(re.search(r' alt="[^"]{12}', figure) and "<details>" in figure for figure in figures)
    assert "<script" not in page
    rank = list(report.table("features")["feature"]).index("colour") + 1
    table = re.search(r"<details>.*?</details>", page.partition(f'id="feature-{rank}"')[2], re.S)[0]
    rows = [re.findall("<td>(.*?)</td>", row) for row in table.split("<tr>")[2:]]
    curve = rows_of(report, "pd", "colour").set_index("value")["pd"]
    assert {row[0]: float(row[1]) for row in rows} == pytest.approx(dict(curve), abs=5e-3)


def test_the_glossary_has_the_terms_that_are_used_and_no_others():
    said = b.Paragraph(f"The AUC of {mention('Gini', 1)} on SALES is its held-out AUC.")
    marked = with_glossary({"data": [b.section("Fit", "The RMSE is low", said)], "methods": []})
    definitions = {entry.term: entry.anchor for entry in marked["methods"][0].blocks[0].definitions}
    assert list(definitions) == ["AUC", "Held out", "RMSE"]
    text = marked["data"][0].blocks[0].text
    assert b.plain_text(text) == "The AUC of Gini on SALES is its held-out AUC."
    links = [part for piece in text for part in piece if isinstance(part, b.Term)]
    assert links == [b.Term("AUC", definitions["AUC"]), b.Term("held-out", definitions["Held out"])]
    assert with_glossary({"methods": []}) == {"methods": []}


def test_a_term_on_the_page_links_to_its_meaning(page):
    anchor = re.search(r'<a class="term" href="#([^"]*)">[Pp]artial dependence<', page)[1]
    assert "The average prediction" in re.search(rf'<tr id="{anchor}">.*', page)[0]


def test_the_callers_matplotlib_style_neither_leaks_in_nor_is_changed(report, page):
    style = {"patch.linewidth": 9, "font.size": 30, "text.usetex": True, "path.sketch": (1, 99, 2)}
    with matplotlib.rc_context(style):
        before = dict(matplotlib.rcParams)
        styled = content(report, ".html").decode()
        assert dict(matplotlib.rcParams) == before
    assert styled == page


def test_a_notebook_gets_the_page_in_a_frame(tiny):
    frame = re.fullmatch(r'\s*<iframe sandbox [^>]* srcdoc="([^"]*)"></iframe>\s*', tiny._repr_html_())
    page = html.unescape(frame[1])
    assert page.replace('<base href="about:srcdoc">', "") == content(tiny, ".html").decode() != page


@pytest.mark.slow
def test_without_pango_html_works_and_pdf_says_what_to_install(tiny, tmp_path):
    (tmp_path / "weasyprint.py").write_text("print('a banner')\nraise OSError('cannot load libpango-1.0-0')")
    tiny.save(tmp_path / "out.json")

    def render(name):
        command = [sys.executable, "-m", "pdpreport", "render", "out.json", "-q", "-o", name]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    refused = render("out.pdf")
    assert (refused.returncode, refused.stdout) == (2, "")
    assert "apt-get install libpango" in refused.stderr
    render("out.html")
    assert (tmp_path / "out.html").read_bytes() == content(tiny, ".html")


def test_a_custom_block_and_css_leave_the_rest_in_place(tiny, tmp_path):
    (tmp_path / "custom.html").write_text(
        "{% block sign_off %}{{ super() }}<p>Filed as {{ title }}.</p>{% endblock %}"
    )
    (tmp_path / "custom.css").write_text("h1 { color: #b00020; }")
    page = content(tiny, ".html", templates=tmp_path).decode()
    for addition in ("<p>Filed as A&lt;b&gt;.</p>", "h1 { color: #b00020; }"):
        assert addition in page
        page = page.replace(addition, "")
    assert page == content(tiny, ".html").decode()


def test_every_released_block_and_variable_still_works(report, tmp_path):
    variables = (
        "title date passed details.version findings[0].code checks[0].blocks_release explanation.data.rows"
    )
    template = "".join(f"{{% block {name} %}}[{name}]{{% endblock %}}" for name in BLOCKS.split())
    shown = "|".join(f"{{{{ {name} }}}}" for name in variables.split())
    (tmp_path / "custom.html").write_text(template.replace("[appendix]", f"[appendix]{shown}"))
    main = content(report, ".html", templates=tmp_path).decode().partition("<main")[2]
    assert re.findall(r"\[(\w+)\]", main) == BLOCKS.split()
    assert "<section" not in main
    assert "Test model|2023-11-14|False|2|check-failed|True|240" in main


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("{% block apendix %}{% endblock %}", "Did you mean 'appendix'"),
        ("{% block appendix %}{{ titel }}{% endblock %}", "'titel' is undefined"),
        ("{% block appendix %}\n{{ title {% endblock %}", "line 2"),
        ("<p>Outside any block</p>", "has no block"),
        ("{% block appendix %}{{ title.__class__.__mro__ }}{% endblock %}", "unsafe"),
    ],
)
def test_a_faulty_template_stops_the_run_and_earlier_files_stay_whole(tiny, tmp_path, template, message):
    (tmp_path / "custom.html").write_text(template)
    (tmp_path / "r.json").write_text("earlier")
    with pytest.raises(PdpReportError, match=message):
        tiny.save(tmp_path / "r.json", tmp_path / "r.html", templates=tmp_path)
    assert (tmp_path / "r.json").read_text() == "earlier"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["custom.html", "r.json"]


def test_method_notes_describe_this_run(page, tiny):
    standard, few = (words(section_of(text, "methods")) for text in (page, content(tiny, ".html").decode()))
    assert "up to 9 even steps" not in standard
    assert "the baseline’s grid" in standard
    assert "up to 3 even steps between percentiles 5 and 95" in few
    assert "Expectations" in standard
    assert "Expectations" not in few


def test_the_sign_off_says_what_is_attested(tmp_path):
    details = {"model": "Motor frequency", "version": "3.1", "statement": "I accept this model for pricing."}
    report = tiny_report(report=details, features={"a": {"expect": "increasing"}})
    text = words(section_of(content(report, ".html").decode(), "sign-off"))
    record = stored(report, tmp_path)["explanation"]["record"]
    hashes = record["model_fingerprint"], record["data_fingerprint"], record["config"]["sha256"]
    for part in (details["statement"], "Motor frequency, version 3.1", "passed", "Signature"):
        assert part in text
    assert all(digest[:12] in text for digest in hashes)
