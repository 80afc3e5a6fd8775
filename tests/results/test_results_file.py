import copy
import json
import random
from pathlib import Path

import jsonschema
import msgspec
import pytest

import pdpreport
from pdpreport import PdpReportError
from pdpreport.results.storage import read_results
from pdpreport.topics.tidy import tidy_tables
from tests.support import contains

FIXTURES = Path(__file__).parents[1] / "fixtures"
SCHEMA = json.loads((Path(__file__).parents[2] / "docs" / "results.schema.json").read_text())


@pytest.mark.parametrize("source", ["out.json", "archive.pdf"])
def test_results_redraw_the_identical_report(files, source, tmp_path):
    names = [f"out.{suffix}" for suffix in ("pdf", "html", "json", "csv", "xlsx", "md", "eml")]
    pdpreport.load(files / source).save(*(tmp_path / name for name in names))
    assert [name for name in names if (tmp_path / name).read_bytes() != (files / name).read_bytes()] == []


def test_the_published_schema_describes_real_files(files):
    for path in (files / "out.json", FIXTURES / "results-v1.json"):
        jsonschema.validate(json.loads(path.read_bytes()), SCHEMA)


def test_format_version_1_opens_whole(tmp_path):
    path = FIXTURES / "results-v1.json"
    assert contains(
        msgspec.to_builtins(read_results(path).explanation), json.loads(path.read_bytes())["explanation"]
    )
    report = pdpreport.load(path, config=FIXTURES / "config-v1.toml")
    held = "features findings checks changes pd spread binned ale groups interactions pairs rating fit"
    assert set(held.split()) <= {name for name in tidy_tables() if len(report.table(name))}
    report.save(tmp_path / "out.html")
    assert "A comment in the first config format." in (tmp_path / "out.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_results_saved_again_by_an_editor_still_open(files, tmp_path, encoding):
    (tmp_path / "again.json").write_text(
        json.dumps(json.loads((files / "out.json").read_bytes()), indent=2), encoding
    )
    assert read_results(tmp_path / "again.json") == read_results(files / "out.json")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[: len(text) // 2], "cut short or damaged"),
        (lambda text: b"", "cut short or damaged"),
        (lambda text: b"[1, 2]", "not a pdpreport results file"),
        (lambda text: b"[" * 40 + b"]" * 40, "nested more than 32"),
        (lambda text: b"[" * 200_000, "nested more than 32"),
        (
            lambda text: text.replace(b'"format_version":2', b'"format_version":3'),
            "version 3.*Upgrade pdpreport",
        ),
        (lambda text: text.replace(b'"lead":0', b'"lead":"x"'), r"damaged.*features\[0\]\.lead"),
        (lambda text: text.replace(b'"pd":[[', b'"pd":[[1,', 1), "in the feature 'size'"),
        (lambda text: text.replace(b'"logo":""', b'"logo":"logo.png"'), "not an embedded image"),
        (lambda text: b"%PDF-1.7 and no more", "damaged PDF"),
    ],
)
def test_damaged_results_get_a_clear_error(files, tmp_path, damage, message):
    (tmp_path / "bad.json").write_bytes(damage((files / "out.json").read_bytes()))
    with pytest.raises(PdpReportError, match=message):
        pdpreport.load(tmp_path / "bad.json")


def test_a_plain_pdf_and_an_oversized_file_are_refused(files, tmp_path):
    with pytest.raises(PdpReportError, match="--archive"):
        pdpreport.load(files / "out.pdf")
    with (tmp_path / "huge.json").open("wb") as file:
        file.truncate(2**30)
    with pytest.raises(PdpReportError, match="limit of 512 MB"):
        pdpreport.load(tmp_path / "huge.json")


def test_any_one_damaged_field_is_refused_or_harmless(files, tmp_path):
    whole, generator, refused = json.loads((files / "out.json").read_bytes()), random.Random(0), 0
    for _ in range(150):
        document = copy.deepcopy(whole)
        parent, key = document, "explanation"
        while isinstance(node := parent[key], dict | list) and node and generator.random() < 0.9:
            parent, key = node, generator.choice(list(node) if isinstance(node, dict) else range(len(node)))
        parent[key] = generator.choice(
            [None, [], "", "x", -1, 0, 99, True, node[1:] if isinstance(node, list) else {}]
        )
        (tmp_path / "bad.json").write_text(json.dumps(document))
        try:
            pdpreport.load(tmp_path / "bad.json").save(tmp_path / "out.html", tmp_path / "out.csv")
        except PdpReportError:
            refused += 1
    assert refused > 75
