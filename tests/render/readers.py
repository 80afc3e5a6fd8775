"""Open outputs the way their readers do."""

import os
import re
import subprocess
from contextlib import closing

from tests.support import pdf_pages, program


def assert_sound_in_browser(browser, path):
    """No request, no dialog, no broken image or link, and no sideways scroll. Gives the visible text."""
    with closing(browser.new_page(viewport={"width": 400, "height": 800})) as page:
        events = []
        page.on("request", lambda request: events.append(request.url))
        page.on("dialog", lambda dialog: (events.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda message: events.append(message.text))
        page.goto(path.as_uri())
        assert [event for event in events if not event.startswith("data:")] == [path.as_uri()]
        assert page.locator("script").count() == 0
        assert page.locator("img").count() > 3
        assert page.evaluate("[...document.images].filter(i => !i.naturalWidth || !i.alt).length") == 0
        assert (
            page.evaluate("[...document.links].filter(a => !document.getElementById(a.hash.slice(1))).length")
            == 0
        )
        for width in (400, 1200):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
        return page.inner_text("body")


def assert_contents_are_right(path, sections, features):
    """Each number in the contents and in the overview is the page on which that heading stands."""
    pages = pdf_pages(path)
    contents = " ".join(pages[1].partition("Contents")[2].split())
    numbers = {name: re.search(rf"{re.escape(name)} (\d+)", contents)[1] for name in sections}
    numbers |= {
        name: re.search(rf"^ *\d+ +{re.escape(name)}  .* (\d+)$", pages[1], re.M)[1] for name in features
    }
    for entry, number in numbers.items():
        body = pages[int(number) - 1].lstrip().partition("\n")[2]  # without the running header
        assert re.search(rf"(^|  ){re.escape(entry)}($|  )", body, re.M), (entry, number)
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
