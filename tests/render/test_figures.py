"""`Report.plot`, and the archive of charts."""

import io
import zipfile

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from PIL import Image as Pictures

import pdpreport
from tests.support import normal_frame, rows_of


def axes():
    return Figure().subplots()


def test_a_curve_is_drawn_in_its_own_units_from_loaded_results(report, files):
    ax = axes()
    assert pdpreport.load(files / "out.json").plot("weight", ax) is ax
    curve, (line, gap, *_) = rows_of(report, "pd", "weight"), ax.lines
    assert_allclose(line.get_xydata(), curve[["value", "pd"]][:-1].astype(float))
    assert gap.get_ydata().tolist() == [curve["pd"].iloc[-1]]
    assert [text.get_text() for text in ax.texts] == ["missing"]


@pytest.mark.parametrize("kind", ["levels", "dates"])
def test_levels_and_dates(kind):
    values = (
        ["$1 to $2", "_b", "$\\frac$"]
        if kind == "levels"
        else pd.to_datetime(["2020-01-01", "2020-02-01", "2021-01-01"])
    )
    rows = pd.DataFrame({"x": list(values) * 20, "z": np.arange(60.0)})
    report = pdpreport.explain(
        lambda rows: rows["x"].map(dict(zip(values, (3, 2, 1), strict=True))) * rows["z"],
        rows,
        pairs=[("x", "z")],
    )
    ax = report.plot("x", axes())
    ax.figure.savefig(io.BytesIO())
    report.plot(("x", "z"), axes()).figure.savefig(io.BytesIO())
    if kind == "levels":
        assert [label.get_text() for label in ax.get_yticklabels()] == values
        assert_allclose(sorted(ax.lines[0].get_xdata()), [29.5, 59, 88.5])
    else:
        assert list(ax.lines[0].get_xdata()) == list(values.to_numpy())


def test_a_pair_is_drawn_either_way_round():
    rows = normal_frame(300, "ab")
    report = pdpreport.explain(
        lambda rows: rows["a"] * rows["b"] + rows["a"], rows, pairs=[("a", "b")], grid_points=4
    )
    expected = report.table("pairs").pivot(index="value_b", columns="value_a", values="pd").to_numpy()
    for pair, surface in ((("a", "b"), expected), (["b", "a"], expected.T)):
        ax = report.plot(pair, axes())
        assert (ax.get_xlabel(), ax.get_ylabel()) == tuple(pair)
        assert_allclose(ax.collections[0].get_array().data.reshape(4, 4), surface)


def test_the_callers_style_and_backend_are_used_and_left_alone(report, tmp_path):
    import matplotlib.pyplot as plt

    with matplotlib.rc_context({"axes.prop_cycle": matplotlib.cycler(color=["#123456", "#654321"])}):
        plt.close(plt.figure())
        before = dict(matplotlib.rcParams), matplotlib.get_backend()
        ax = report.plot("size")
        report.save(tmp_path / "out.docx", detail="brief")
        assert (dict(matplotlib.rcParams), matplotlib.get_backend()) == before
    assert (ax.lines[0].get_color(), plt.get_fignums()) == ("#123456", [ax.figure.number])
    plt.close(ax.figure)


@pytest.mark.parametrize(
    ("wanted", "message"), [("sise", "no curve of 'sise'.*'size'"), (("size",) * 3, "one feature, or a pair")]
)
def test_what_the_report_lacks_is_named(report, wanted, message):
    with pytest.raises(pdpreport.PdpReportError, match=message):
        report.plot(wanted, axes())


def test_the_archive_has_every_chart_twice_and_an_index(files):
    with zipfile.ZipFile(files / "out.zip") as archive:
        index = pd.read_csv(archive.open("index.csv"))
        assert sorted(archive.namelist()) == sorted(["index.csv", *index["png"], *index["svg"]])
        assert len(set(index["png"])) == (files / "out.html").read_text(encoding="utf-8").count("<figure")
        row = index[index["title"] == "Partial dependence of the prediction on size"].iloc[0]
        assert Pictures.open(archive.open(row["png"])).width > 900
        assert all(f">{text}<" in archive.read(row["svg"]).decode() for text in (row["title"], "Baseline"))
