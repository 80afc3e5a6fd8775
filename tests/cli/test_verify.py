import json
import pickle
import re
import subprocess
import sys

import joblib
import pandas as pd
import pypdf
import pytest
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import pdpreport
from pdpreport.compute.record import model_fingerprint
from tests.results.support import dotted, verifier
from tests.support import edited, fields_of, library, normal_frame, run_cli

INPUTS = "out.json", "model.joblib", "data.csv"


def verdicts(results="out.json", model="model.joblib", data="data.csv", *more):
    result = run_cli("verify", results, model, data, *more)
    return result.exit_code, [line.split()[1].rstrip(".") for line in result.output.splitlines()[:3]]


@pytest.fixture
def built(work):
    (work / "c.toml").write_text('[features.age]\nexpect = "decreasing"')
    flags = ["data.csv", "--target", "y", "--grid-points", 5]
    run_cli("build", "other.joblib", *flags, "--rows", 90, "-o", "old.json")
    flags += ["--rows", 100, "--seed", 7, "--config", "c.toml", "--baseline", "old.json"]
    run_cli("build", "model.joblib", *flags, "-o", "out.json")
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


def test_edited_results_do_not_verify(built):
    written = json.loads((built / "out.json").read_bytes())
    for path in [
        ("passed",),
        ("explanation", "trials", 0, "tolerance"),
        ("explanation", "method", "pd_rows"),
    ]:
        (built / "out.json").write_text(json.dumps(edited(written, path)))
        assert verdicts() == (1, ["same", "same", "DIFFERENT"]), path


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
        "import sys; from pdpreport.compute.record import model_fingerprint\n"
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
    run_cli("build", "m.py:new", "data.csv", "--baseline", "out.json", "-o", "new.json")
    assert json.loads((work / "new.json").read_bytes())["explanation"]["comparison"]["same_model"] is False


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


def test_each_field_is_checked_or_named_as_not_checked(work):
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
    whole, agreement = json.loads((work / "out.json").read_bytes()), verifier(*INPUTS)
    named = {
        "format_version|config|settings|first_release|signed": "the config and the settings",
        "record.(created|command|versions|files)": "the record's time",
        "record.(config|baseline)": "the hashes of files that were not given",
        "record.model_fingerprint": "the model's fingerprint",
        r"comparison\.(?!(changes|whole)($|\.(after|shares|values|feature)))": "the baseline itself",
    }
    assert not agreement(whole).differing
    paths = fields_of(whole)
    assert len(paths) > 250
    for path in paths:
        found = agreement(edited(whole, path))
        excuses = [words for pattern, words in named.items() if re.match(pattern, dotted(path))]
        assert found.differing or (excuses and excuses[0] in "; ".join(found.unchecked)), path


def test_an_edited_version_does_not_excuse_edited_verdicts(built):
    written, agreement = json.loads((built / "out.json").read_bytes()), verifier(*INPUTS)
    for version in ("0.1.0", "0.0.1", "9.0", "none"):
        written["explanation"]["record"]["versions"]["pdpreport"] = version
        assert not agreement(written).differing
        for path in [
            ("passed",),
            ("checks",),
            ("checks", 0, "status"),
            ("explanation", "trials", 0, "violation"),
        ]:
            assert agreement(edited(written, path)).differing, (version, path)
        found = agreement(edited(written, ("findings", 0, "severity")))
        assert (found.differing, "the findings, which another" in "; ".join(found.unchecked)) == ([], True)


def test_merged_bins_of_another_release_verify_at_its_own_grid(work):
    rows = pd.read_csv("data.csv").assign(
        n=[0, 1, *[2] * 60, *[3] * 58], kind=[*"xyz", *["a", "b", "c"] * 39]
    )
    rows.to_csv("data.csv", index=False)
    (work / "m.py").write_text("f = lambda rows: rows.age * rows.n + (rows.kind == 'x')")
    flags = ["--target", "debt, net", "--grid-points", 5, "--pairs", ""]
    run_cli("build", "m.py:f", "data.csv", *flags, "-o", "out.json")
    written = json.loads((work / "out.json").read_bytes())
    assert all(
        any(own["parts"] for own in feature["bins"]) for feature in written["explanation"]["features"][-2:]
    )
    written["explanation"]["record"]["versions"]["pdpreport"] = "9.0"
    written["explanation"]["settings"]["percentiles"] = [20, 80]  # as if it chose its grids another way
    (work / "out.json").write_text(json.dumps(written))
    assert verdicts(model="m.py:f") == (0, ["same", "same", "same"])


def test_fields_that_only_one_side_knows_are_named_and_fail_nothing(built):
    results = json.loads((built / "out.json").read_bytes())
    results["explanation"]["features"][0]["stability"] = 0.3
    del results["explanation"]["record"]["data_parts"]["weights"]
    (built / "out.json").write_text(json.dumps(results))
    done = run_cli("verify", *INPUTS)
    assert done.exit_code == 0
    assert "what this release does not compute (features.stability)" in done.output
    assert "what the file does not hold (record.data_parts.weights)" in done.output


@pytest.mark.parametrize("changed", ["rates.py", "tariff/__init__.py", "tariff/cap.py"])
def test_the_local_modules_that_a_function_imports_are_part_of_the_model(work, changed):
    for name in ("rates", "tariff", "tariff.cap"):
        sys.modules.pop(name, None)  # as in a new process
    (work / "tariff").mkdir()
    sources = {
        "m.py": "import rates\n\ndef f(rows):\n    return rates.SLOPE * rows.age",
        "rates.py": "from tariff import cap\nSLOPE = min(2, cap.MOST)",
        "tariff/__init__.py": "",
        "tariff/cap.py": "MOST = 5",
        "unused.py": "",
    }
    for name, text in sources.items():
        (work / name).write_text(text)
    run_cli("build", "m.py:f", "data.csv", "--grid-points", 3, "-o", "out.json")
    (work / "unused.py").write_text("# changed")
    assert verdicts(model="m.py:f") == (0, ["same", "same", "same"])
    (work / changed).write_text(f"{sources[changed]}\n# changed")
    done = run_cli("verify", "out.json", "m.py:f", "data.csv")
    module = changed.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
    assert (done.exit_code, f"Model: DIFFERENT. It imports {module}," in done.output) == (1, True), (
        done.output
    )


@pytest.mark.slow
def test_the_pages_of_a_pdf_must_be_those_that_its_results_give(work):
    def build(model, name, *more):
        flags = ["--features", "age", "--grid-points", 3, "--detail", "brief", "--archive", "-o", name]
        run_cli("build", model, "data.csv", *flags, *more)

    def verify(name, *more):
        done = run_cli("verify", name, *INPUTS[1:], *more)
        return done.exit_code, done.output.splitlines()

    (work / "own").mkdir()
    (work / "own" / "custom.css").write_text("body { font-size: 8pt }")
    build("model.joblib", "true.pdf")
    build("other.joblib", "own.pdf", "--templates", "own")
    status, lines = verify("true.pdf")
    assert (status, lines[3][:11], lines[-1]) == (0, "Pages: same", "Verified.")

    forged = pypdf.PdfWriter(clone_from="true.pdf")
    forged.remove_page(0)
    forged.insert_page(pypdf.PdfReader("own.pdf").pages[0], 0)
    forged.add_metadata({"/Creator": "pdpreport 0.2.0"})  # which could not have read these results
    forged.write("forged.pdf")
    status, lines = verify("forged.pdf")
    assert (status, lines[2][:13], lines[3][:16]) == (1, "Numbers: same", "Pages: DIFFERENT")

    forged.add_metadata({"/Creator": "pdpreport 9.0"})
    forged.write("later.pdf")
    status, lines = verify("later.pdf")
    assert (status, lines[-1]) == (0, "Verified, but for the pages.")
    assert re.match(r"The pages were not checked, because pdpreport 9.0 .* render later.pdf", lines[0])

    status, lines = verify("own.pdf")
    assert (status, "templates that were not given" in lines[0]) == (1, True)  # the model is another
    done = run_cli("verify", "own.pdf", "other.joblib", "data.csv", "--templates", "own")
    assert (done.exit_code, "Pages: same" in done.output) == (0, True)
