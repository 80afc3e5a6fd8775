import numpy as np
import pytest
from sklearn.inspection import partial_dependence

import pdpreport
from pdpreport.cli.demo import demo_inputs
from tests.render.readers import assert_contents_are_right, assert_sound_in_browser, assert_within, conforms
from tests.support import feature_row, library, messages, pdf_pages, run_cli, unavailable


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    result = run_cli("demo", "--dir", folder)
    assert (result.exit_code, "Warning" in result.output) == (0, False)
    return folder


def test_all_thirty_curves_equal_scikit_learns_brute_method(demo):
    if not library("packaging.version").parse(library("sklearn").__version__).release >= (1, 7):
        unavailable("scikit-learn takes a given grid from version 1.7")
    model, rows, _, companions = demo_inputs()
    assert (len(rows), round(model.score(*companions.samples["held out"]), 2)) == (426, 0.97)
    curves = pdpreport.load(demo / "results.json").table("pd").groupby("feature")
    assert len(curves) == 30
    for name, curve in curves:
        grid = {name: curve["value"].to_numpy()}
        expected = partial_dependence(model, rows, [name], method="brute", custom_values=grid)["average"][0]
        np.testing.assert_allclose(curve["pd"], expected, rtol=0, atol=1e-9)


def test_the_report_names_the_class_and_the_dependence(demo):
    first_page = " ".join(pdf_pages(demo / "report.pdf")[0].split())
    assert "class 1 is benign" in first_page
    assert "The inputs are not independent" in first_page
    report = pdpreport.load(demo / "results.json")
    radius = feature_row(report, "mean radius")
    assert radius["dependence"] == "high"
    assert radius["partner"] in ("mean area", "mean perimeter")
    assert "by 56 points; over its usual range, the strongest alone shifts it by 21 points" in messages(
        report, "dependent-cluster"
    )


def test_the_files_are_small(demo):
    assert (demo / "report.html").stat().st_size <= 2_000_000
    assert (demo / "report.pdf").stat().st_size <= 1_000_000


def test_the_contents_point_at_the_right_pages(demo):
    sections = [
        "Overview",
        "Checks",
        "Fit and data",
        "Independence",
        "Interactions",
        "Methods",
        "Record",
    ]
    assert_contents_are_right(demo / "report.pdf", sections)


def test_it_is_short(demo):
    assert_within(demo / "report.pdf", pages=11, words=3_700)


def test_the_html_is_sound(demo, browser):
    assert "worst concave points" in assert_sound_in_browser(browser, demo / "report.html")


def test_the_pdf_is_accessible(demo):
    assert conforms(demo / "report.pdf", "ua1").startswith("PASS")
