"""The docs say what the code does."""

import re
from pathlib import Path
from typing import get_args

import pytest

from docs.generate import pages
from pdpreport.config import limits
from pdpreport.render.formats import FORMATS
from pdpreport.topics import declared
from pdpreport.topics.curves.shapes import Shape
from pdpreport.topics.finding import FindingKind
from pdpreport.topics.tidy import tidy_tables

ROOT = Path(__file__).parents[1]
DOCS = sorted((ROOT / "docs").glob("*.md"))


def text(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


@pytest.mark.parametrize("name", pages())
def test_generated_pages_are_current(name):
    assert text(name) == pages()[name], "run `make docs`"


def test_every_finding_table_format_shape_and_block_is_listed():
    names = [*(kind.code for kind in declared("findings", FindingKind)), *tidy_tables()]
    assert [name for name in names if not any(f"| `{name}` |" in text(page.name) for page in DOCS)] == []
    blocks = re.findall(r"{% block (\w+)", (ROOT / "templates" / "report.html").read_text(encoding="utf-8"))
    listed = {"interface.md": FORMATS, "methods.md": get_args(Shape), "governance.md": blocks}
    assert [name for page, names in listed.items() for name in names if f"`{name}`" not in text(page)] == []


def test_the_stated_limits_are_the_real_ones():
    units = {"": 1, "KiB": 2**10, "MiB": 2**20, "GiB": 2**30}
    stated = re.findall(r"^\| [^|]+ \| ([\d,]+) ?([KMG]iB)?", text("limits.md").split("## ")[0], re.M)
    real = [value for name, value in vars(limits).items() if name.startswith("MAX_")]
    assert [int(number.replace(",", "")) * units[unit] for number, unit in stated] == real


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", ROOT / "CHANGELOG.md", *DOCS], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / (path or page.name)
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in DOCS if f"(docs/{page.name})" not in readme] == []
