"""Files written by the first release. They must load whole, render and verify in every later one."""

import json
import sys
from functools import reduce
from pathlib import Path

import pytest

import pdpreport
from pdpreport.render.formats import FORMATS
from tests.support import contains, library, pdf_pages, run_cli, stored

FOLDER = Path(__file__).parents[1] / "fixtures" / "released"
MODELS = {"trees.json": "model.txt", "trees.pdf": "model.txt", "function.json": "score.py:predict"}


@pytest.mark.parametrize("name", MODELS)
def test_they_load_whole_and_keep_their_verdicts(name, tmp_path):
    written = json.loads((FOLDER / name).with_suffix(".json").read_bytes())
    again = stored(pdpreport.load(FOLDER / name), tmp_path)
    assert contains(again["explanation"], written["explanation"])
    assert [each["status"] for each in again["checks"]] == [each["status"] for each in written["checks"]]
    assert again["passed"] is written["passed"] is False


@pytest.mark.slow
def test_they_render_with_their_config(tmp_path):
    outputs = [word for suffix in FORMATS for word in ("-o", tmp_path / f"out{suffix}")]
    done = run_cli("render", FOLDER / "trees.pdf", "--config", FOLDER / "pdpreport.toml", *outputs)
    assert (done.exit_code, "Warning" in done.output) == (1, False)
    assert "No curve for weight;" in done.output
    assert "Older applicants default less." in " ".join(pdf_pages(tmp_path / "out.pdf"))


@pytest.mark.parametrize("name", MODELS)
def test_they_verify(name):
    if name != "function.json":
        library("lightgbm")
    done = run_cli("verify", FOLDER / name, FOLDER / MODELS[name], FOLDER / "data.csv")
    assert "Data: same" in done.output
    assert "Numbers: same" in done.output
    # A function's fingerprint holds its bytecode, which another Python changes.
    assert done.exit_code == 0 or (name == "function.json" and sys.version_info[:2] != (3, 11))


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
