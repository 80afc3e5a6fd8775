import json
import pickle
import re
import subprocess
import sys

import joblib
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import pdpreport
from pdpreport.compute.explain import explain_problem
from pdpreport.compute.fingerprints import model_fingerprint
from tests.support import edited, fields_of, library, normal_frame, run_cli


def verdicts(results="out.json", model="model.joblib", data="data.csv", *more):
    result = run_cli("verify", results, model, data, *more)
    return result.exit_code, [line.split()[1].rstrip(".") for line in result.output.splitlines()[:3]]


@pytest.fixture
def built(work):
    (work / "c.toml").write_text('[features.age]\nexpect = "decreasing"')
    run_cli("build", "other.joblib", "data.csv", "--target", "y", "--rows", "90", "-o", "old.json")
    flags = ["--target", "y", "--rows", "100", "--seed", "7", "--config", "c.toml", "--baseline", "old.json"]
    run_cli("build", "model.joblib", "data.csv", *flags, "-o", "out.json")
    return work


def test_the_same_inputs_verify_without_the_baseline_or_the_config(built):
    (built / "old.json").unlink()
    (built / "c.toml").unlink()
    assert verdicts() == (0, ["same", "same", "same"])


def test_another_model_or_other_data_is_named(built):
    assert verdicts(model="other.joblib") == (1, ["DIFFERENT", "same", "DIFFERENT"])
    pd.read_csv("data.csv").iloc[1:].to_csv("fewer.csv", index=False)
    assert verdicts(data="fewer.csv") == (1, ["same", "DIFFERENT", "DIFFERENT"])
    pd.read_csv("data.csv").to_csv("resaved.csv", index=False, sep=";")
    assert verdicts(data="resaved.csv") == (1, ["same", "DIFFERENT", "same"])


@pytest.mark.parametrize(
    "edit",
    [
        lambda results: results["explanation"]["features"][1]["curve"]["pd"][0].__setitem__(3, 0.123),
        lambda results: results["explanation"]["trials"][0].update(violation=0.0),
        lambda results: results.update(passed=True),
        lambda results: results["explanation"]["data"].update(rows_with_actual=119),
    ],
)
def test_edited_results_do_not_verify(built, edit):
    results = json.loads((built / "out.json").read_bytes())
    edit(results)
    (built / "out.json").write_text(json.dumps(results))
    assert verdicts() == (1, ["same", "same", "DIFFERENT"])


def test_results_made_in_python_verify_against_files(work):
    rows = pd.read_csv("data.csv").assign(w=range(1, 121))
    rows.to_csv("data.csv", index=False)
    pdpreport.explain(joblib.load("model.joblib"), rows, "y", "w").save("out.json")
    assert verdicts() == (0, ["same", "same", "same"])
    assert verdicts(model="other.joblib") == (1, ["DIFFERENT", "same", "DIFFERENT"])


@pytest.mark.parametrize(
    "make",
    [
        lambda size: make_pipeline(StandardScaler(), RandomForestRegressor(size, random_state=0)),
        lambda size: HistGradientBoostingRegressor(max_iter=size, random_state=0),
        lambda size: library("lightgbm").LGBMRegressor(n_estimators=size, verbose=-1),
        lambda size: library("xgboost").XGBRegressor(n_estimators=size),
    ],
)
def test_a_fingerprint_survives_use_saving_and_refitting_but_not_a_change(make, tmp_path):
    rows = normal_frame(200, "ab")
    model, twin, other = (make(size).fit(rows, rows["a"]) for size in (3, 3, 4))
    first = model_fingerprint(model).sha256
    pdpreport.partial_dependence(model, rows)
    joblib.dump(model, tmp_path / "model.joblib")
    alike = [model, twin, pickle.loads(pickle.dumps(model)), joblib.load(tmp_path / "model.joblib")]
    assert [model_fingerprint(each).sha256 for each in alike] == [first] * 4
    assert model_fingerprint(other).sha256 not in (first, None)


@pytest.mark.slow
def test_a_functions_fingerprint_covers_what_it_refers_to_in_every_process():
    script = (
        "import sys; from pdpreport.compute.fingerprints import model_fingerprint\n"
        "levels, slope = {'a', 'b', 'c', 'd'}, int(sys.argv[1])\n"
        "print(model_fingerprint(lambda rows: rows.x.isin(levels) * slope).sha256)"
    )
    prints = [subprocess.check_output([sys.executable, "-c", script, slope]) for slope in "112"]
    assert prints[0] == prints[1] != prints[2]


def test_two_functions_in_one_file_are_two_models(work):
    (work / "m.py").write_text("old = lambda rows: rows.age\nnew = lambda rows: 2 * rows.age")
    run_cli("build", "m.py:old", "data.csv", "-o", "out.json")
    assert verdicts(model="m.py:old") == (0, ["same", "same", "same"])
    assert verdicts(model="m.py:new") == (1, ["DIFFERENT", "same", "DIFFERENT"])
    compared = run_cli("build", "m.py:new", "data.csv", "--baseline", "out.json", "-o", "new.json")
    assert "the model has changed" in compared.output


def test_an_edited_share_does_not_hide_behind_large_predictions(work):
    (work / "m.py").write_text("price = lambda rows: 1e7 * rows.age")
    run_cli("build", "m.py:price", "data.csv", "-o", "out.json")
    results = json.loads((work / "out.json").read_bytes())
    results["explanation"]["features"][0]["dependence"]["by_value"][0] += 0.2
    (work / "out.json").write_text(json.dumps(results))
    assert verdicts(model="m.py:price") == (1, ["same", "same", "DIFFERENT"])


def test_python_results_with_weights_and_an_exposure_verify(work):
    rows = normal_frame(120, "ab").round(3).assign(w=range(1, 121), years=[0.5, 1] * 60)
    rows.to_csv("data.csv", index=False)
    joblib.dump(RandomForestRegressor(3).fit(rows[["a", "b"]], rows["a"]), "model.joblib")
    pdpreport.explain(joblib.load("model.joblib"), rows, weights="w", exposure="years").save("out.json")
    assert verdicts() == (0, ["same", "same", "same"])


@pytest.mark.slow
def test_each_field_is_checked_or_named_as_not_checked(work, monkeypatch):
    rows = pd.read_csv("data.csv").assign(spare=1, w=[0, *[1] * 119])
    rows.assign(**{"debt, net": rows["age"] + rows["debt, net"] / 9}).to_csv("data.csv", index=False)
    (work / "c.toml").write_text('[features.age]\nexpect = "decreasing"')
    flags = [
        "data.csv",
        "--target",
        "y",
        "--weight",
        "w",
        "--grid-points",
        4,
        "--bins",
        3,
        "--pairs",
        'age,"debt, net"',
    ]
    run_cli("build", "other.joblib", *flags, "-o", "old.json")
    run_cli("build", "model.joblib", *flags, "--config", "c.toml", "--baseline", "old.json", "-o", "out.json")
    whole, computed = json.loads((work / "out.json").read_bytes()), {}

    def once(problem, settings, config, record, counterparts, others, progress):
        key = repr((settings, config, record.files, counterparts))
        return computed.get(key) or computed.setdefault(
            key, explain_problem(problem, settings, config, record, counterparts, others, progress)
        )

    monkeypatch.setattr("pdpreport.cli.verify.explain_problem", once)
    named = {
        "config|settings": "the config and the settings",
        "record.(created|command|versions|files.((model|data).(name|is_code)|reading))": "the record's time",
        "record.(config|baseline)": "the hashes of files that were not given",
        "record.model_fingerprint": "the model's fingerprint",
        "comparison.(version|created|model|same_|features_removed|undrawn|fit|hash)": "the baseline itself",
        "comparison.(whole$|whole.0.values|(changes|whole).0.levels_)": "the baseline itself",
    }
    assert verdicts() == (0, ["same", "same", "same"])
    paths = fields_of(whole)
    assert len(paths) > 250
    for path in paths:
        (work / "bad.json").write_text(json.dumps(edited(whole, path)))
        done = run_cli("verify", "bad.json", "model.joblib", "data.csv")
        excuses = [
            words for pattern, words in named.items() if re.match(pattern, ".".join(map(str, path[1:])))
        ]
        assert done.exit_code in (1, 2) or (excuses and excuses[0] in done.output), path


@pytest.mark.slow
@pytest.mark.parametrize("version", ["0.1.0", "0.0.1", "9.0", "none"])
@pytest.mark.parametrize(
    "path", [("passed",), ("checks", 0, "status"), ("findings",), ("findings", 0, "severity")]
)
def test_an_edited_version_does_not_excuse_edited_verdicts(built, version, path):
    results = edited(json.loads((built / "out.json").read_bytes()), path)
    results["explanation"]["record"]["versions"]["pdpreport"] = version
    (built / "out.json").write_text(json.dumps(results))
    assert verdicts() == (1, ["same", "same", "DIFFERENT"])


def test_fields_that_only_one_side_knows_are_named_and_fail_nothing(built):
    results = json.loads((built / "out.json").read_bytes())
    results["explanation"]["features"][0]["stability"] = 0.3
    del results["explanation"]["record"]["data_parts"]["weights"]
    (built / "out.json").write_text(json.dumps(results))
    done = run_cli("verify", "out.json", "model.joblib", "data.csv")
    assert done.exit_code == 0
    assert "features.stability, which this release does not compute" in done.output
    assert "record.data_parts.weights, which the file does not hold" in done.output
