"""H2O, against its own `partial_plot` and its own `predict`."""

import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import pdpreport
from pdpreport import PdpReportError
from tests.inputs.support import curves, people, problem_of, written
from tests.support import assert_matches_loop, h2o_frame, program

X, Y = people()
TABLE = X.replace({"city": {"Bern": 'Zürich, "alt"', "Rome": "NA"}}).assign(
    income=X.income.mask(X.age > 75), y=Y, answer=np.where(Y > 0, "yes", "no")
)
FEATURES = list(X)


@pytest.fixture(scope="module")
def frame(h2o):
    return h2o_frame(TABLE, categories=["city", "grade", "answer"])


@pytest.fixture(scope="module")
def model(h2o, frame):
    return h2o.estimators.H2OGradientBoostingEstimator(ntrees=5, seed=0).train(FEATURES, "answer", frame)


def test_a_model_and_a_frame_give_h2os_own_partial_plot(h2o, model, frame):
    before, ages = set(h2o.ls()["key"]), [20, 41.5, 70]
    found = pdpreport.partial_dependence(model, frame, features=["age", "city"], values={"age": ages})
    assert set(h2o.ls()["key"]) <= before
    own = model.partial_plot(frame, ["age", "city"], plot=False, user_splits={"age": ages})
    for name, table in zip(["age", "city"], own, strict=True):
        curve = found.query("feature == @name")
        assert dict(zip(curve["value"], curve["pd"], strict=True)) == pytest.approx(
            dict(zip(table[name], table["mean_response"], strict=True)), abs=1e-9
        )


def test_an_offset_is_passed_and_the_weights_are_no_feature(h2o):
    table = X[["age"]].assign(shift=X.grade / 30, w=X.income, y=np.exp(Y).round())
    model = h2o.estimators.H2OGeneralizedLinearEstimator(family="poisson", lambda_=0)
    slopes = model.train(["age"], "y", h2o_frame(table), offset_column="shift", weights_column="w").coef()
    with pytest.raises(PdpReportError, match="fitted with an offset"):
        problem_of(model, table)
    found = curves(problem_of(model, table, offset="shift"))
    assert_matches_loop(
        found, lambda rows: np.exp(slopes["Intercept"] + slopes["age"] * rows.age + rows["shift"]), table
    )


@pytest.mark.parametrize("kind", ["saved model on the user's cluster", "MOJO on a cluster of its own"])
def test_the_command_loads_a_file_and_leaves_nothing_running(kind, h2o, model, tmp_path):
    is_mojo, scratch = "MOJO" in kind, tmp_path / "scratch"
    scratch.mkdir()
    file = model.download_mojo(str(tmp_path)) if is_mojo else h2o.download_model(model, str(tmp_path))
    flags = [
        "--features",
        "city",
        "--target",
        "answer",
        *([] if is_mojo else ["--h2o", h2o.connection().base_url]),
    ]
    done = subprocess.run(
        [
            sys.executable,
            "-m",
            "pdpreport",
            "build",
            file,
            written(TABLE.iloc[:, ::-1], tmp_path),
            *flags,
            "-q",
            "-o",
            tmp_path / "r.json",
        ],
        env=os.environ | {"TMPDIR": str(scratch)},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stdout, list(scratch.iterdir())) == (0, "", []), done.stderr
    assert not subprocess.run([program("pgrep"), "-f", str(scratch)], capture_output=True).stdout
    assert h2o.cluster().is_running()
    expected = pdpreport.partial_dependence(model, TABLE, features="city")
    pd.testing.assert_frame_equal(pdpreport.load(tmp_path / "r.json").table("pd"), expected, atol=1e-6)
