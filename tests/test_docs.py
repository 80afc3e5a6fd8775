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
from tests.topics import test_findings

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
    listed = {"outputs.md": [*FORMATS, *blocks], "methods.md": get_args(Shape)}
    assert [name for page, names in listed.items() for name in names if f"`{name}`" not in text(page)] == []


def test_each_finding_completes_the_words_raised_when():
    kinds = declared("findings", FindingKind)
    assert [kind.code for kind in kinds if re.search(r"^[A-Z]|\.( |$)", kind.when)] == []


def test_the_example_of_a_finding_is_raised_by_its_case():
    rule, case = re.findall(r"```python\n(.*?)```", text("development.md"), re.S)
    topic, cases = {}, vars(test_findings) | {"case": lambda function: function}
    exec(rule, topic)
    exec(case, cases)
    reviews = [cases["mostly_missing"](cause)._review for cause in (True, False)]
    found, absent = map(topic["mostly_missing"].rule, reviews)
    assert (found.features, absent) == (["c"], None)


def test_the_files_that_the_guide_and_the_source_name_exist():
    named = re.findall(r"`(\w+/[\w/]*(?:\.\w+)?)`", text("development.md"))
    for module in (ROOT / "pdpreport").rglob("*.py"):
        named += re.findall(r"docs/\w+\.md", module.read_text(encoding="utf-8"))
    paths = {path for path in named if "NAME" not in path} - {"demo/"}
    assert [
        path for path in paths if not ((ROOT / path).exists() or (ROOT / "pdpreport" / path).exists())
    ] == []


def test_the_stated_limits_are_the_real_ones():
    units = {"": 1, "KiB": 2**10, "MiB": 2**20, "GiB": 2**30}
    table = text("interface.md").split("## Largest inputs")[1]
    stated = re.findall(r"^\| [^|]+ \| ([\d,]+) ?([KMG]iB)?", table, re.M)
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
