"""The HTML in Chromium."""

import base64
import re
from contextlib import closing
from xml.etree import ElementTree

import pytest

import pdpreport
from tests.render.readers import assert_sound_in_browser, content
from tests.support import normal_frame, pdf_pages

PHONE, DESKTOP = {"width": 390, "height": 800}, {"width": 1280, "height": 800}


@pytest.fixture(scope="module")
def path(page, tmp_path_factory):
    path = tmp_path_factory.mktemp("browser") / "out.html"
    path.write_text(page, encoding="utf-8")
    return path


@pytest.fixture
def tab(browser, path):
    with closing(browser.new_page(viewport=DESKTOP)) as tab:
        tab.goto(path.as_uri())
        yield tab


def test_it_is_sound(browser, path):
    assert "Known to rise." in assert_sound_in_browser(browser, path)


def test_printed_pages_have_a_running_title_and_no_controls(tab, tmp_path):
    tab.pdf(path=tmp_path / "printed.pdf", prefer_css_page_size=True)
    pages = pdf_pages(tmp_path / "printed.pdf")
    for number, page in enumerate(pages, start=1):
        assert re.search(rf"Test model, version 2 +Page {number} of", page)
        assert not re.search("Exact values|Skip to|See more", page)
    assert len(pages) > 3


def test_the_first_key_press_shows_a_link_past_the_bar(tab):
    skip = tab.get_by_text("Skip to the report")
    assert skip.bounding_box()["y"] < 0
    tab.keyboard.press("Tab")
    assert skip.bounding_box()["y"] == 0
    tab.keyboard.press("Enter")
    tab.keyboard.press("Tab")
    assert tab.evaluate("document.activeElement.closest('main') !== null")


@pytest.mark.parametrize("viewport", [PHONE, DESKTOP], ids=["phone", "desktop"])
def test_every_jump_lands_in_sight_below_the_bar_and_marked(tab, viewport):
    tab.set_viewport_size(viewport)
    landings = tab.evaluate(
        """[...new Set([...document.querySelectorAll('main a, .bar a')].map(link => link.hash))].map(hash => {
          location.hash = hash;
          const target = document.querySelector(':target');
          const marked = target.firstElementChild ? target : target.parentElement;
          const parts = [marked, ...marked.querySelectorAll(':scope > :first-child, h1')];
          const bar = document.querySelector('.bar');
          return [
            hash,
            target.getBoundingClientRect().top - bar.getBoundingClientRect().bottom,
            parts.some(part => getComputedStyle(part).boxShadow != 'none'),
          ];
        })"""
    )
    assert len(landings) > 15
    assert [anchor for anchor, gap, is_marked in landings if not (0 < gap < 740 and is_marked)] == []


def test_exact_values_open_without_a_script(browser, path):
    with closing(browser.new_page(java_script_enabled=False)) as tab:
        tab.goto(path.as_uri())
        values = tab.locator("#feature-1 details").first
        assert not values.locator("table").is_visible()
        values.locator("summary").click()
        assert values.locator("table").is_visible()


def test_a_phone_keeps_the_status_of_a_check_in_the_overview(tab):
    tab.set_viewport_size(PHONE)
    box = tab.locator("#overview td").get_by_text(re.compile("^failed$", re.I)).bounding_box()
    assert box["width"] > 20
    assert box["x"] + box["width"] <= PHONE["width"]


def test_chart_text_is_readable_on_a_phone_and_in_forced_colours(report, browser):
    with closing(browser.new_page(viewport=PHONE, forced_colors="active", color_scheme="dark")) as tab:
        tab.set_content(content(report, ".html", detail="full").decode())
        charts = tab.evaluate(
            "[...document.querySelectorAll('figure img')].map(image => "
            "[image.src, image.getBoundingClientRect().width, getComputedStyle(image).backgroundColor])"
        )
        assert tab.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert len(charts) > 8
    for source, width, background in charts:
        picture = ElementTree.fromstring(base64.b64decode(source.partition(",")[2]))
        assert 8 * width / float(picture.get("viewBox").split()[2]) >= 11  # its text is of 8 points
        assert background == "rgb(255, 255, 255)"


def test_chart_labels_stay_inside_their_picture_in_a_wide_font(tab):
    rows = normal_frame(60, "a").assign(band=["501 - 1000 DM", "fully repaid at this bank"] * 30)
    page = content(pdpreport.explain(lambda rows: rows["a"] + rows["band"].str.len(), rows), ".html")
    pictures = map(base64.b64decode, re.findall(rb"svg\+xml;base64,([^\"]+)", page))
    charts = [chart for chart in pictures if b"fully repaid" in chart]
    assert charts
    tab.set_content("<style>text { font-family: 'DejaVu Sans' }</style>" + b"".join(charts).decode())
    margins = tab.evaluate(
        "[...document.querySelectorAll('text')].map(text => "
        "text.getBoundingClientRect().left - text.closest('svg').getBoundingClientRect().left)"
    )
    assert min(margins) > -0.5


def test_a_report_shows_itself_in_a_notebook(report, tab):
    tab.set_content(report._repr_html_())
    assert tab.frame_locator("iframe").locator("h1").inner_text().startswith("Test model")
    assert repr(report).startswith("<pdpreport.Report: 5 features")
