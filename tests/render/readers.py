"""Open outputs the way their readers do."""

import html
import os
import re
import subprocess
from contextlib import closing

from pdpreport.render.publication import Publication
from tests.support import pdf_pages, program


def content(report, suffix, **options):
    return Publication(report._review, **options).content(suffix)


def words(markup):
    """What a reader sees of some HTML."""
    markup = re.sub(r"<style>.*?</style>|</?(a|b|i|span|code|wbr)\b[^>]*>", "", markup, flags=re.S)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def section_of(page, anchor):
    return re.search(rf'<section[^>]* id="{anchor}".*?</section>', page, re.S)[0]


def assert_links_lead_somewhere(page):
    anchors = re.findall(r' id="([^"]*)"', page)
    assert len(anchors) == len(set(anchors))
    assert set(re.findall(r' href="#([^"]*)"', page)) <= set(anchors)


def assert_sound_in_browser(browser, path):
    """No request, no dialog, no broken image or link, and no sideways scroll. Gives the visible text."""
    with closing(browser.new_page(viewport={"width": 390, "height": 800})) as page:
        events = []
        page.on("request", lambda request: events.append(request.url))
        page.on("dialog", lambda dialog: (events.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda message: events.append(message.text))
        page.goto(path.as_uri())
        assert [event for event in events if not event.startswith("data:")] == [path.as_uri()]
        assert page.locator("script").count() == 0
        assert page.locator("img").count() > 3
        assert page.evaluate("[...document.images].filter(i => !i.naturalWidth || !i.alt).length") == 0
        assert_links_lead_somewhere(page.content())
        for width in (390, 1200):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
        return page.inner_text("body")


def assert_contents_are_right(path, sections):
    """Each number in the contents is the page on which that section begins."""
    pages = pdf_pages(path)
    contents = re.split(r"C ?O ?N ?T ?E ?N ?T ?S", "".join(pages[:2]))[1]
    for name in sections:
        number = re.search(rf"^ *{re.escape(name)}  .* (\d+)$", contents, re.M)[1]
        lines = {
            line.upper().replace(" ", "") for line in pages[int(number) - 1].splitlines()[1:]
        }  # not the running head
        assert name.upper().replace(" ", "") in lines, (name, number)
    for number, page in enumerate(pages, start=1):
        assert f"Page {number} of {len(pages)}" in page


def assert_within(path, pages, words=None):
    found = pdf_pages(path)
    assert len(found) <= pages
    assert words is None or len(" ".join(found).split()) <= words


def conforms(path, flavour):
    command = [program("verapdf"), "--flavour", flavour, "--format", "text", "--verbose", path]
    environment = os.environ | {"JAVA_OPTS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"}  # for a quick start
    return subprocess.run(command, env=environment, capture_output=True, text=True).stdout


def as_pdf(path):
    """The pages of a Word file, as LibreOffice lays them out."""
    profile = f"-env:UserInstallation={(path.parent / 'profile').as_uri()}"
    command = [
        program("soffice"),
        profile,
        "--headless",
        "--convert-to",
        "pdf",
        "--outdir",
        "converted",
        path,
    ]
    subprocess.run(command, check=True, capture_output=True, cwd=path.parent)
    return [" ".join(page.split()) for page in pdf_pages(path.parent / "converted" / f"{path.stem}.pdf")]
