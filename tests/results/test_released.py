"""Files written by released versions. They must load whole, render and verify in every later one."""

import json
import re
import sys
from functools import reduce
from pathlib import Path

import pytest

import pdpreport
from pdpreport.render.formats import FORMATS
from pdpreport.results.storage import read_with_document
from tests.results.support import dotted, verifier
from tests.support import contains, edited, fields_of, library, pdf_pages, run_cli, stored

FIXTURES = Path(__file__).parents[1] / "fixtures"
FOLDER, SECOND = FIXTURES / "released", FIXTURES / "released-0.2"
MODELS = {
    "released/trees.json": "model.txt",
    "released/trees.pdf": "model.txt",
    "released/function.json": "score.py:predict",
    "released-0.2/old.json": "old.txt",
    "released-0.2/trees.json": "model.txt",
    "released-0.2/trees.pdf": "model.txt",
    "released-0.2/segments.json": "model.txt",
    "released-0.2/average.json": "score.py:predict",
    "released-0.2/tail.json": "score.py:steady",
    "released-0.2/counts.json": "score.py:rate",
    "released-0.2/quantile.json": "quantile.txt",
}
COMPANIONS = {"samples": {"later": SECOND / "later.csv"}, "challengers": {"old": SECOND / "old.txt"}}


def inputs(name):
    if ".py" not in MODELS[name]:
        library("lightgbm")
    folder = (FIXTURES / name).parent
    return folder / MODELS[name], folder / "data.csv"


def verdicts(document):
    checks = [(check["check"], check["feature"], check["status"]) for check in document["checks"]]
    return document["passed"], checks


def test_every_stored_file_is_listed():
    found = [path for path in FIXTURES.glob("*/*") if path.suffix in (".json", ".pdf")]
    assert {path.relative_to(FIXTURES).as_posix() for path in found} == MODELS.keys()


@pytest.mark.parametrize("name", [*MODELS, "results-v1.json"])
def test_they_load_whole_keep_their_verdicts_and_render(name, tmp_path):
    written, report = read_with_document(FIXTURES / name)[1], pdpreport.load(FIXTURES / name)
    again = stored(report, tmp_path)
    assert contains(again["explanation"], written["explanation"])
    assert verdicts(again) == verdicts(written)
    assert verdicts(stored(pdpreport.load(tmp_path / "stored.json"), tmp_path)) == verdicts(written)
    if name.endswith(".json"):
        report.save(tmp_path / "out.html", tmp_path / "out.xml")
        page = (tmp_path / "out.html").read_text(encoding="utf-8")
        assert all(feature["name"] in page for feature in written["explanation"]["features"])


@pytest.mark.parametrize("name", ["trees", "segments", "average", "tail"])
def test_their_own_config_leaves_their_verdicts(name, tmp_path):
    path = SECOND / f"{name}.json"
    report = pdpreport.load(path, config=path.with_suffix(".toml"))
    assert verdicts(stored(report, tmp_path)) == verdicts(json.loads(path.read_bytes()))


@pytest.mark.slow
def test_they_render_with_their_config(tmp_path):
    outputs = [word for suffix in FORMATS for word in ("-o", tmp_path / f"out{suffix}")]
    done = run_cli("render", FOLDER / "trees.pdf", "--config", FOLDER / "pdpreport.toml", *outputs)
    assert (done.exit_code, "Warning" in done.output) == (1, False)
    assert "No curve for weight;" in done.output
    assert "Older applicants default less." in " ".join(pdf_pages(tmp_path / "out.pdf"))


@pytest.mark.parametrize("name", MODELS)
def test_they_verify(name):
    flags = ["--sample", f"later={SECOND / 'later.csv'}", "--challenger", f"old={SECOND / 'old.txt'}"]
    done = run_cli("verify", FIXTURES / name, *inputs(name), *(flags if "0.2/trees" in name else ()))
    assert "Data: same" in done.output
    assert "Numbers: same" in done.output
    assert "the findings, which another release" in done.output
    assert done.output.startswith("The pages were not checked") == name.endswith(".pdf")
    assert ("the check of debt on real rows" in done.output.splitlines()[-1]) == ("0.2/trees" in name)
    # A function's fingerprint holds its bytecode, which another Python changes.
    assert done.exit_code == 0 or (".py" in MODELS[name] and sys.version_info[:2] != (3, 11))


@pytest.mark.parametrize(
    "name", ["released/trees.json", "released-0.2/trees.json", "released-0.2/segments.json"]
)
def test_an_edited_number_or_verdict_is_caught_or_named(name, tmp_path):
    companions = COMPANIONS if name == "released-0.2/trees.json" else {}
    agreement = verifier(FIXTURES / name, *inputs(name), **companions)
    written = json.loads((FIXTURES / name).read_bytes())
    assert not agreement(written).differing
    assert not agreement(stored(pdpreport.load(FIXTURES / name), tmp_path)).differing
    named = {
        "format_version|config|settings": "the config and the settings",
        "record|compared.file": "the record's time",
        r"comparison\.(?!(changes|whole)\.(after|shares))": "the baseline itself",
        "findings|data.notices": "the findings",
        r"trials\.(real_rows|every_row\.(start|end))": "how expectations hold for single rows",
        "compared.pd_rows": "withheld segment",
        "features.declared": "the model's own constraints",
    }
    caught = 0
    for path in fields_of(written):
        value = reduce(lambda part, key: part[key], path, written)
        if isinstance(value, int | float) or path[-1] == "status":
            found = agreement(edited(written, path))
            excuses = [words for pattern, words in named.items() if re.match(pattern, dotted(path))]
            assert found.differing or (excuses and excuses[0] in "; ".join(found.unchecked)), path
            caught += bool(found.differing)
    assert caught > 70


@pytest.mark.parametrize(
    "path",
    [
        ("features", 0, "curve", "values", 0),
        ("features", 0, "bins"),
        ("features", 2, "bins", 0, "level"),
        ("trials", 1, "points"),
        ("settings", "bins"),
    ],
)
def test_what_a_file_is_computed_again_at_cannot_be_edited_either(path, tmp_path):
    name = "released-0.2/segments.json"
    document = edited(json.loads((FIXTURES / name).read_bytes()), ("explanation", *path))
    (tmp_path / "bad.json").write_text(json.dumps(document))
    assert "Numbers: DIFFERENT" in run_cli("verify", tmp_path / "bad.json", *inputs(name)).output


def test_their_config_still_builds(tmp_path):
    inputs = [
        f"{FOLDER / 'score.py'}:predict",
        FOLDER / "data.csv",
        "--target",
        "default",
        "--weight",
        "weight",
    ]
    run_cli(
        "build",
        *inputs,
        "--config",
        FOLDER / "pdpreport.toml",
        "--baseline",
        FOLDER / "function.json",
        "-o",
        tmp_path / "new.json",
    )
    checks = pdpreport.load(tmp_path / "new.json").table("checks")
    assert dict(zip(checks["check"], checks["status"], strict=True)) == {
        "flat": "failed",
        "max_unlikely_share": "failed",
        "decreasing": "passed",
        "max_change": "passed",
    }


@pytest.mark.parametrize("path", [("findings", 0), ("explanation", "data", "notices", 0)])
def test_an_unknown_code_is_refused_as_newer_and_not_as_damage(path, tmp_path):
    document = json.loads((FOLDER / "trees.json").read_bytes())
    document["explanation"]["data"]["notices"].append({"code": "note", "message": "A note."})
    reduce(lambda part, key: part[key], path, document)["code"] = "from-the-future"
    (tmp_path / "new.json").write_text(json.dumps(document))
    with pytest.raises(pdpreport.PdpReportError, match=r"'from-the-future'.*newer version") as refusal:
        pdpreport.load(tmp_path / "new.json")
    assert "damaged" not in str(refusal.value)
