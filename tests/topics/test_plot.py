"""`Report.plot`: the report's own charts, on the caller's Axes and in the caller's style."""

import io

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

import pdpreport
from pdpreport.render.colours import PALE_AMBER, RED
from tests.support import normal_frame, rows_of


def axes():
    return Figure().subplots()


def test_the_first_line_is_the_curve_and_the_missing_value_stands_beside_it(report, tmp_path):
    report.save(tmp_path / "out.json")
    ax, curve = axes(), rows_of(report, "pd", "weight")
    assert pdpreport.load(tmp_path / "out.json").plot("weight", ax) is ax
    line, gap, *_ = ax.lines
    on_grid = np.isin(line.get_xdata(), curve["value"][:-1].astype(float))
    assert_allclose(line.get_xydata()[on_grid], curve[["value", "pd"]][:-1].astype(float))
    assert gap.get_xydata().tolist() == [[ax.get_xticks(minor=True)[-1], curve["pd"].iloc[-1]]]
    assert ax.get_xticklabels(minor=True)[-1].get_text() == "missing"
    assert max(ax.get_xticks()) <= max(line.get_xdata())


def test_it_has_the_shading_and_the_failed_stretch(report):
    ax = report.plot("size", axes())
    assert PALE_AMBER in [matplotlib.colors.to_hex(patch.get_facecolor()) for patch in ax.patches]
    assert any(text.get_text().startswith("Rises") and text.get_color() == RED for text in ax.texts)


@pytest.mark.parametrize("kind", ["levels", "dates"])
def test_levels_and_dates(kind):
    dates = pd.to_datetime(["2020-01-01", "2020-02-01", "2021-01-01"])
    values = ["$1 to $2", "_b", "$\\frac$"] if kind == "levels" else dates
    rows = pd.DataFrame({"x": list(values) * 20, "z": np.arange(60.0)})
    effects = dict(zip(values, (3, 2, 1), strict=True))
    config = {"features": {"x": {"label": "$\\x$"}}, "report": {"format": "currency", "unit": "$"}}
    report = pdpreport.explain(
        lambda rows: rows["x"].map(effects) * rows["z"], rows, pairs=[("x", "z")], config=config
    )
    ax = report.plot("x", axes())
    ax.figure.savefig(io.BytesIO())
    report.plot(("x", "z"), axes()).figure.savefig(io.BytesIO())
    if kind == "levels":
        assert [label.get_text() for label in ax.get_yticklabels()] == values
        assert_allclose(ax.lines[0].get_xdata(), [88.5, 59, 29.5])
    else:
        assert list(ax.lines[0].get_xdata()) == list(values.to_numpy())
        assert all(label.get_text().startswith("202") for label in ax.get_xticklabels())


def test_one_output_of_several():
    rows = normal_frame(60, "a")
    report = pdpreport.explain(lambda rows: pd.DataFrame({"up": rows.a, "down": -9 * rows.a}), rows)
    for output, curve in report.table("pd").groupby("output"):
        assert_allclose(report.plot("a", axes(), output=output).lines[0].get_ydata(), curve["pd"])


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


def test_the_callers_style_and_backend_are_used_and_left_alone(report):
    import matplotlib.pyplot as plt

    with matplotlib.rc_context({"axes.prop_cycle": matplotlib.cycler(color=["#123456", "#654321"])}):
        plt.figure()
        plt.close("all")
        before = dict(matplotlib.rcParams), matplotlib.get_backend()
        ax = report.plot("size")
        assert (dict(matplotlib.rcParams), matplotlib.get_backend()) == before
    assert (ax.lines[0].get_color(), plt.get_fignums()) == ("#123456", [ax.figure.number])
    assert not any(line.get_visible() for line in ax.get_ygridlines())
    plt.close(ax.figure)


def test_what_the_caller_draws_before_and_after_stays_in_view(report):
    ax = axes()
    ax.plot([0, 1], [50, 60])
    report.plot("size", ax)
    assert ax.get_ylim()[0] < rows_of(report, "pd", "size")["pd"].min() < 50 <= max(ax.get_yticks())
    ax.plot([0], [-99])
    assert ax.get_ylim()[0] < -99


@pytest.mark.parametrize(
    ("wanted", "message"), [("sise", "no curve of 'sise'.*'size'"), (("size",) * 3, "one feature, or a pair")]
)
def test_what_the_report_lacks_is_named(report, wanted, message):
    with pytest.raises(pdpreport.PdpReportError, match=message):
        report.plot(wanted, axes())
