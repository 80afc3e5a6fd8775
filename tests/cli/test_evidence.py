"""Samples, challengers, segments and refits from flags and from the config, and their verification."""

import hashlib
import json

import pandas as pd
import pytest

from tests.results.support import verifier
from tests.support import edited, fields_of, run_cli

FLAGS = ["--sample", "later=later.csv", "--challenger", "other=other.joblib", "--fit", "fit.py:fit"]
BUILD = ["build", "model.joblib", "data.csv", "--target", "y", "--grid-points", 3, "--bins", 2, "--pairs", ""]
VERIFY = ["verify", "out.json", "model.joblib", "data.csv"]


@pytest.fixture
def built(work):
    rows = pd.read_csv("data.csv")
    rows.assign(age=rows["age"] + 1).iloc[:, ::-1].to_csv("later.csv", index=False, sep=";")
    (work / "fit.py").write_text(
        "from sklearn.linear_model import LogisticRegression\nfit = lambda X, y, w: "
        "LogisticRegression().fit(X, y)"
    )
    assert (
        run_cli(
            *BUILD, *FLAGS, "--by", "age", "--refits", 3, "--data-role", "train", "-o", "out.json"
        ).exit_code
        == 0
    )
    return json.loads((work / "out.json").read_bytes())


def test_the_config_does_what_the_flags_do(built, work):
    (work / "in").mkdir()
    (work / "in" / "c.toml").write_text(
        '[settings]\nby = "age"\nrefits = 3\ndata_role = "train"\nfit = "../fit.py:fit"\n'
        '[samples]\nlater = "../later.csv"\n[challengers]\nother = "../other.joblib"'
    )
    run_cli(*BUILD, "--config", "in/c.toml", "-o", "again.json")
    again = json.loads((work / "again.json").read_bytes())["explanation"]
    assert again | {"record": None} == built["explanation"] | {"record": None}
    assert (
        again["record"]["config"]["sha256"]
        == hashlib.sha256((work / "in" / "c.toml").read_bytes()).hexdigest()
    )
    assert (
        "--sample later=later.csv --challenger other=other.joblib"
        in built["explanation"]["record"]["command"]
    )


def test_verify_checks_what_it_is_given_and_names_what_it_is_not(built):
    whole, bare = run_cli(*VERIFY, *FLAGS), run_cli(*VERIFY)
    assert (whole.exit_code, bare.exit_code) == (0, 0), whole.output + bare.output
    assert all(line in whole.output for line in ("Sample later: same", "Challenger other: same"))
    assert all(
        f"for want of --{flag}" in bare.output and f"--{flag}" not in whole.output
        for flag in ("sample", "challenger", "fit")
    )
    swapped = run_cli(*VERIFY, "--sample", "later=data.csv")
    assert (swapped.exit_code, "Sample later: DIFFERENT" in swapped.output) == (1, True)


def test_each_new_field_is_checked(built):
    given = {"samples": {"later": "later.csv"}, "challengers": {"other": "other.joblib"}, "fit": "fit.py:fit"}
    agreement = verifier(*VERIFY[1:], **given)
    assert not agreement(built).differing
    parts = ("compared", "fits", "actuals", "uncertainty", "regions")
    paths = [
        path
        for path in fields_of(built)
        if path[1:] and path[1] in parts and not {"fingerprint", "is_code"} & set(path)
    ]
    assert len(paths) > 80
    for path in paths:
        assert agreement(edited(built, path)).differing or "file" in path, path
