"""Independent references, and guards for what a machine may lack."""

import copy
import html
import importlib
import json
import os
import re
import shutil
import subprocess
from functools import reduce

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from pdpreport.cli import main


def unavailable(reason):
    """Skip, except in a complete CI run, where nothing may be missing."""
    if os.environ.get("PDPREPORT_TEST_COMPLETE"):
        pytest.fail(reason)
    pytest.skip(reason, allow_module_level=True)


def library(name):
    try:
        return importlib.import_module(name)
    except ImportError:
        return unavailable(f"{name} is not installed")


def program(name):
    return shutil.which(name) or unavailable(f"{name} is not on PATH")


def with_value(frame, **values):
    """A copy of the frame with each named column set to one value, in its own dtype."""
    changed = frame.copy()
    for name, value in values.items():
        filler = np.nan if pd.isna(value) else value
        changed[name] = pd.Series([filler] * len(frame), index=frame.index, dtype=frame[name].dtype)
    return changed


def loop_pd(predict, frame, feature, values, weights=None):
    """Partial dependence by its definition: one plain predict call for each value."""
    return np.array(
        [
            np.average(predict(with_value(frame, **{feature: value})), axis=0, weights=weights)
            for value in values
        ]
    )


def assert_matches_loop(table, predict, frame, weights=None, tolerance=1e-9):
    """Every curve of a one-output "pd" table equals the plain loop."""
    assert len(table)
    for feature, curve in table.groupby("feature"):
        expected = loop_pd(predict, frame, feature, curve["value"], weights)
        np.testing.assert_allclose(curve["pd"], expected, rtol=tolerance, atol=tolerance, err_msg=feature)


def normal_frame(rows, names, seed=0):
    generator = np.random.default_rng(seed)
    return pd.DataFrame({name: generator.normal(size=rows) for name in names})


def feature_row(report, name):
    return report.table("features").set_index("feature").loc[name]


def rows_of(report, table, name):
    return report.table(table).query("feature == @name").reset_index(drop=True)


def messages(report, code):
    return " ".join(report.table("findings").query("code == @code")["message"])


def stored(report, folder):
    """The report's results file, parsed."""
    report.save(folder / "stored.json")
    return json.loads((folder / "stored.json").read_text(encoding="utf-8"))


def html_text(report, folder, **options):
    """What a reader of the HTML report sees."""
    report.save(folder / "text.html", **options)
    page = re.sub(r"<style>.*?</style>", "", (folder / "text.html").read_text(encoding="utf-8"), flags=re.S)
    return " ".join(
        html.unescape(re.sub(r"<[^>]*>", " ", re.sub(r"</?(a|b|i|span|wbr)\b[^>]*>", "", page))).split()
    )


def pdf_pages(path):
    text = subprocess.run(
        [program("pdftotext"), "-layout", path, "-"], capture_output=True, check=True
    ).stdout
    return text.decode().split("\f")[:-1]


def run_cli(*arguments):
    """Run a command in this process. An exception that escapes fails the test."""
    return CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)


def contains(loaded, written):
    if isinstance(written, dict):
        return all(key in loaded and contains(loaded[key], value) for key, value in written.items())
    if isinstance(written, list):
        return len(loaded) == len(written) and all(map(contains, loaded, written))
    return loaded == written


def slow_if_h2o(names):
    return [pytest.param(name, marks=pytest.mark.slow if name == "h2o" else ()) for name in names]


def h2o_frame(table, categories=()):
    kinds = ["enum" if name in categories or table[name].dtype.kind == "O" else "numeric" for name in table]
    rows = table.astype(object).where(table.notna(), None).to_numpy().tolist()
    return library("h2o").H2OFrame(rows, header=-1, column_names=list(table), column_types=kinds)


def fields_of(part, path=()):
    """The path of each field, in the first item of each list, and of each list that has an item to lose."""
    if isinstance(part, dict):
        return [each for key in part for each in fields_of(part[key], (*path, key))]
    return [path, *fields_of(part[0], (*path, 0))] if isinstance(part, list) and part else [path]


def edited(document, path):
    document = copy.deepcopy(document)
    parent = reduce(lambda part, key: part[key], path[:-1], document)
    value, others = (
        parent[path[-1]],
        {"failed": "passed", "serious": "note", "trees": "predict", "numeric": "ordered"},
    )
    if isinstance(value, list):
        parent[path[-1]] = value[1:] if value else ["x"]
    elif isinstance(value, str):
        parent[path[-1]] = others.get(value, f"{value}0")
    else:
        parent[path[-1]] = not value if isinstance(value, bool) else 1 if value is None else value + 1
    return document


def at_threshold(model, threshold):
    selection = library("sklearn.model_selection")
    if not hasattr(selection, "FixedThresholdClassifier"):
        unavailable("scikit-learn moves a threshold from version 1.5")
    return selection.FixedThresholdClassifier(model, threshold=threshold)
