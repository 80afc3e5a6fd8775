"""The owner's own words: [[sections]]."""

import hashlib
import io
import json
import re
import shutil

import docx
import pypdf
import pytest
from PIL import Image

import pdpreport
from pdpreport import PdpReportError
from pdpreport.config import limits
from pdpreport.config.config_file import read_config
from tests.render.readers import assert_links_lead_somewhere, conforms, content, section_of, words
from tests.support import normal_frame, pdf_pages, run_cli

MARKDOWN = """\
# Intended use

For **small** loans, *not* for `mortgages`.
See [the *policy*](https://example.org/policy?a=1&b=2), [the record](#record) and [notes](notes.md).

### Limits

3. third
   - nested
     1. deeper
4. fourth

##### Groups

| Group | Rows |
|---|--:|
| young | 120 |

> A quoted rule.

```
if score < 0.4:
    accept()
```

![The flow of an application](art/flow%20chart.png)
![](photo.jpg)

<script>alert(1)</script> <b>raw</b> {{ 7*7 }} {% raw %} [x](javascript:alert(2))
"""
CONFIG = """
[[sections]]
title = "Intended use"
file = "text/use.md"

[[sections]]
title = "Conclusions"
text = "Its Gini is fine."
"""
PHRASES = (
    "From the model’s owner",
    "For small loans, not for mortgages. See the policy, the record and notes (notes.md).",
    *("Limits", "third", "nested", "deeper", "Groups", "young", "120", "A quoted rule.", "if score < 0.4:"),
    "<script>alert(1)</script> <b>raw</b> {{ 7*7 }} {% raw %} [x](javascript:alert(2))",
    "Its Gini is fine.",
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Results, and a copy of the files that their sections came from. The files themselves are gone."""
    folder = tmp_path_factory.mktemp("sections")
    source = folder / "source"
    for name in ("text", "art"):
        (source / name).mkdir(parents=True)
    (source / "text/use.md").write_text(MARKDOWN, encoding="utf-8")
    (source / "pdpreport.toml").write_text(CONFIG)
    Image.new("RGBA", (2000, 300), (10, 60, 120, 200)).save(source / "art/flow chart.png")
    Image.new("RGB", (60, 40)).save(source / "photo.jpg")
    Image.new("CMYK", (60, 40)).save(source / "print.jpg")
    report = pdpreport.explain(
        lambda rows: rows["a"], normal_frame(60, "a"), config=source / "pdpreport.toml"
    )
    report.save(folder / "results.json")
    shutil.move(source, folder / "moved")
    return folder


@pytest.fixture(scope="module")
def loaded(folder):
    return pdpreport.load(folder / "results.json")


@pytest.fixture(scope="module")
def page(loaded):
    return content(loaded, ".html", detail="brief").decode()


def test_the_html_has_every_part_without_the_files_even_in_brief(page):
    assert [phrase for phrase in PHRASES if phrase not in words(page)] == []
    use = section_of(page, "section-1")
    assert re.findall(r"<h(\d)>(.*?)<", use) == [("2", "Intended use"), ("3", "Limits"), ("4", "Groups")]
    assert " ".join(re.findall(r"<(/?[ou]l)", use)) == "ol ul ol /ol /ul /ol"
    for markup in ('<ol start="3"', "<b>small</b>", "<i>not</i>", '<td class="number">120', "<blockquote>"):
        assert markup in use
    assert re.findall(r'href="([^"]*)"', use) == ["https://example.org/policy?a=1&amp;b=2", "#record"]
    assert re.findall(r'src="data:image/(\w+);[^"]*" alt="([^"]*)"', use) == [
        ("png", "The flow of an application"),
        ("jpeg", "An image from the model’s owner"),
    ]
    assert "<script" not in page
    assert_links_lead_somewhere(page)


def test_they_are_in_the_contents_and_the_record_and_not_in_the_glossary(page, folder):
    assert "Intended use Conclusions" in words(section_of(page, "contents"))
    record = words(section_of(page, "record"))
    for name in ("text/use.md", "art/flow chart.png", "photo.jpg"):
        digest = hashlib.sha256((folder / "moved" / name).read_bytes()).hexdigest()
        assert f"{name.rpartition('/')[2]}: SHA-256 {digest}" in record
    assert hashlib.sha256(b"Its Gini is fine.").hexdigest() in record
    assert page.count("Gini") == 1
    assert folder.name not in (folder / "results.json").read_text(encoding="utf-8")


def test_word_has_the_same(loaded):
    document = docx.Document(io.BytesIO(content(loaded, ".docx", detail="brief")))
    text = "".join(document.element.body.xpath(".//w:t/text()"))
    assert [phrase for phrase in PHRASES if phrase not in text] == []
    lines = {paragraph.text: paragraph for paragraph in document.paragraphs}
    assert [lines[name].style.name for name in ("Limits", "Groups")] == ["Heading 2", "Heading 3"]
    third, nested, deeper, fourth = (
        lines[name]._p.pPr.numPr for name in ("third", "nested", "deeper", "fourth")
    )
    assert [item.ilvl.val for item in (third, nested, deeper, fourth)] == [0, 1, 2, 0]
    assert third.numId.val == fourth.numId.val != deeper.numId.val
    assert "https://example.org/policy?a=1&b=2" in {
        link.url for line in lines.values() for link in line.hyperlinks
    }
    assert "The flow of an application" in document.element.body.xpath(".//wp:docPr/@descr")
    assert max(shape.width.mm for shape in document.inline_shapes) <= 174.1


@pytest.mark.slow
@pytest.mark.parametrize(("archive", "flavour"), [(False, "ua1"), (True, "3a")])
def test_the_pdf_has_the_same_and_is_valid(loaded, tmp_path, archive, flavour):
    loaded.save(tmp_path / "r.pdf", archive=archive, detail="brief")
    text = "".join("".join(pdf_pages(tmp_path / "r.pdf")).split()).lower()
    assert [phrase for phrase in (*PHRASES, "4. fourth") if phrase.replace(" ", "").lower() not in text] == []
    assert max(len(page.images) for page in pypdf.PdfReader(tmp_path / "r.pdf").pages) == 2
    assert conforms(tmp_path / "r.pdf", flavour).startswith("PASS")


def test_render_with_a_config_revises_them(folder, tmp_path):
    (tmp_path / "new.toml").write_text('[[sections]]\ntitle = "Limitations"\ntext = "Only for cars."')
    done = run_cli(
        "render", folder / "results.json", "--config", tmp_path / "new.toml", "-o", tmp_path / "r.html"
    )
    assert done.exit_code == 0
    text = words((tmp_path / "r.html").read_text(encoding="utf-8"))
    assert "Limitations Only for cars." in text
    assert "Intended use" not in text


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"text": "![a](https://example.org/a.png)"}, "'Use': 'https://example.org/a.png' is no local file"),
        ({"text": "![a][b]\n\n[b]: //example.org/a.png"}, "nothing is fetched"),
        ({"file": "https://example.org/use.md"}, "nothing is fetched"),
        ({"text": "![a](none.png)"}, "no file 'none.png'"),
        ({"text": "![a](text/use.md)"}, "no readable PNG or JPEG"),
        ({"text": "![a](print.jpg)"}, "in CMYK"),
        ({"file": "photo.jpg"}, "not text in UTF-8"),
        ({"file": "text"}, "no file 'text'"),
        ({"file": "text/use.md", "text": "Both"}, "either file or text"),
        ({}, "either file or text"),
        ({"title": " ", "text": "Words"}, "needs a title"),
        ({"txet": "Words"}, "Did you mean 'text'"),
        ({"text": " \n"}, "It is empty"),
        ({"text": "a" * (limits.MAX_SECTION_BYTES + 1)}, "over 200 KB"),
        ({"text": ">" * 100 + " lost"}, "nested too deeply"),
        ({"text": "|a" * 13 + "\n" + "|-" * 13}, "over 12 columns"),
    ],
)
def test_a_bad_section_is_refused(folder, monkeypatch, keys, message):
    monkeypatch.chdir(folder / "moved")
    with pytest.raises(PdpReportError, match=message):
        read_config({"sections": [{"title": "Use", **keys}]})


def test_one_bracket_too_few_is_explained():
    with pytest.raises(PdpReportError, match="two brackets"):
        read_config({"sections": {"title": "Use", "text": "Words"}})


@pytest.mark.parametrize(
    ("limit", "most", "message"),
    [
        ("MAX_IMAGE_BYTES", 999, "in all"),
        ("MAX_IMAGE_PIXELS", 999, "pixels"),
        ("MAX_SECTIONS", 1, "2 sections"),
    ],
)
def test_limits(folder, monkeypatch, limit, most, message):
    monkeypatch.setattr(limits, limit, most)
    with pytest.raises(PdpReportError, match=message):
        read_config(folder / "moved/pdpreport.toml")


def test_results_whose_image_is_not_embedded_are_refused(folder, tmp_path):
    results = json.loads((folder / "results.json").read_text(encoding="utf-8"))
    results["explanation"]["config"]["sections"][0]["images"]["photo.jpg"] = "photo.jpg"
    (tmp_path / "r.json").write_text(json.dumps(results))
    with pytest.raises(PdpReportError, match="not embedded"):
        pdpreport.load(tmp_path / "r.json")
