"""A new statistic, library or format is one module and one line in a list."""

import json
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
from numpy.testing import assert_allclose

import pdpreport
from pdpreport.compute.evaluation import tabulate
from pdpreport.compute.statistics import STATISTICS
from pdpreport.libraries import LIBRARIES
from pdpreport.libraries.common.adapter import Adapter, Library
from pdpreport.render.blocks import Paragraph, leaves, plain_text
from pdpreport.render.formats import FORMATS
from tests.support import html_text, run_cli

PACKAGE = Path(pdpreport.__file__).parent


def test_a_new_statistic_is_stored_tabled_printed_and_verified(work, monkeypatch):
    @dataclass(frozen=True)
    class Swing:
        feature: str
        swing: float

    def compute(run):
        rows = (Swing(name, np.ptp(curve.pd)) for name, curve in run.curves().items())
        return tabulate(Swing, rows, "The range of each curve.", "Swings")

    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "pdpreport.compute.statistics.swings", SimpleNamespace(compute=compute))
        patch.setattr("pdpreport.compute.explain.STATISTICS", (*STATISTICS, "swings"))
        run_cli("build", "model.joblib", "data.csv", "--target", "y", "-o", "out.json", "-o", "out.xlsx")
        assert run_cli("verify", "out.json", "model.joblib", "data.csv").exit_code == 0
        results = json.loads((work / "out.json").read_bytes())
        results["explanation"]["tables"]["swings"]["rows"][0][1] += 0.01
        (work / "bad.json").write_text(json.dumps(results))
        assert "differ in tables.swings" in run_cli("verify", "bad.json", "model.joblib", "data.csv").output

    # A release without the statistic still shows it, and says that it cannot check it.
    report = pdpreport.load("out.json")
    assert_allclose(report.table("swings")["swing"], report.table("pd").groupby("feature")["pd"].agg(np.ptp))
    assert list(pd.read_excel("out.xlsx", "swings", engine="openpyxl")) == ["feature", "swing"]
    assert "Swings The range of each curve. feature swing age" in html_text(report, work)
    assert (
        "tables.swings, which this release"
        in run_cli("verify", "out.json", "model.joblib", "data.csv").output
    )


class Slope:
    __module__ = "slopes"

    def __init__(self, slope):
        self.score = lambda rows: slope * rows["age"]


def test_a_new_library_is_recognised_loaded_and_called(work, monkeypatch):
    entry = Library(
        ("slopes",),
        lambda model: Adapter(model, "slope", model.score, columns=("age",)),
        lambda path, start: Slope(float(start[6:])) if start.startswith(b"slope ") else None,
    )
    monkeypatch.setitem(sys.modules, "pdpreport.libraries.slopes", SimpleNamespace(LIBRARY=entry))
    monkeypatch.setattr("pdpreport.libraries.common.dispatch.LIBRARIES", {"slopes": "Slopes", **LIBRARIES})
    (work / "model.slope").write_text("slope 3")
    run_cli("build", "model.slope", "data.csv", "-o", "out.json")
    curve = pdpreport.load("out.json").table("pd")
    assert_allclose(curve["pd"], 3 * curve["value"])


def test_a_new_format_gets_the_worded_document(report, tmp_path, monkeypatch):
    def write(publication):
        blocks = leaves(publication.sections["methods"])
        return "\n".join(plain_text(each.text) for each in blocks if isinstance(each, Paragraph)).encode()

    monkeypatch.setitem(sys.modules, "pdpreport.render.formats.notes", SimpleNamespace(write=write))
    monkeypatch.setitem(FORMATS, ".txt", "notes")
    report.save(tmp_path / "out.txt")
    notes, page = (tmp_path / "out.txt").read_text(encoding="utf-8").splitlines(), html_text(report, tmp_path)
    assert len(notes) > 5
    assert all(note in page for note in notes)


def test_no_two_modules_share_a_name():
    paths = (path.parent if path.stem == "__init__" else path for path in PACKAGE.rglob("*.py"))
    assert [name for name, count in Counter(path.stem for path in paths).items() if count > 1] == []


def test_the_public_names():
    assert issubclass(pdpreport.PdpReportWarning, UserWarning)
    assert all(hasattr(pdpreport, name) for name in pdpreport.__all__)
