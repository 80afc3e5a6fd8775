"""`init`, the config file, and `render --config`."""

import re
import tomllib

import pandas as pd
import pytest

import pdpreport
from pdpreport import PdpReportError
from pdpreport.config.config_file import read_config
from pdpreport.config.settings import make_settings
from tests.support import run_cli

INPUTS = ("model.joblib", "data.csv", "--target", "y")


def test_init_writes_a_config_that_builds_and_whose_every_hint_is_valid(work):
    assert run_cli("init", *INPUTS, "--grid-points", "4").exit_code == 0
    text = (work / "pdpreport.toml").read_text()
    assert list(tomllib.loads(text)["features"]) == ["age", "debt, net"]
    assert run_cli("build", *INPUTS, "--config", "pdpreport.toml", "-o", "out.json").exit_code == 0
    assert len(pdpreport.load("out.json").table("pd")) == 8
    assert "pdpreport.toml was not used" in run_cli("build", *INPUTS, "-o", "out.json").output

    (work / "all.toml").write_text(re.sub(r"^# (?=\w+ = )", "", text, flags=re.M))
    config, settings = read_config(work / "all.toml")
    assert (config.notes("age").expect, config.checks.max_change, settings["seed"]) == ("increasing", 0.05, 0)


def test_init_again_keeps_every_word_and_adds_what_is_new(work):
    own = '# mine\n[features.age]\ncomment = "Checked in März."\n'
    (work / "pdpreport.toml").write_text(own, encoding="utf-8")
    run_cli("init", *INPUTS)
    text = (work / "pdpreport.toml").read_text(encoding="utf-8")
    assert text.startswith(own)
    assert list(tomllib.loads(text)["features"]) == ["age", "debt, net"]


def test_init_writes_any_name_and_value_so_that_it_reads_back(work):
    names = ['a "b".c', "d\\e\x7f", "é\x1b\nf"]
    pd.DataFrame({name: [1, 2, None, 4] * 5 for name in names} | {"g": range(20)}).to_parquet("odd.parquet")
    (work / "m.py").write_text("f = lambda rows: rows.sum(axis=1)")
    assert (
        run_cli("init", "m.py:f", "odd.parquet", "--values", "g=1,", "--pairs", "g,d\\e\x7f").exit_code == 0
    )
    config, settings = read_config(work / "pdpreport.toml")
    assert list(config.features) == [*names, "g"]
    assert (make_settings(settings).values, settings["pairs"]) == ({"g": (1, None)}, [["g", names[1]]])


def test_flags_override_the_configs_settings(work):
    (work / "c.toml").write_text("[settings]\ngrid_points = 4\nfeatures = ['age']")
    run_cli("build", *INPUTS, "--config", "c.toml", "--grid-points", "3", "-o", "out.json")
    assert list(pdpreport.load("out.json").table("pd")["feature"]) == ["age"] * 3


def test_a_failed_check_exits_1_with_the_report_written_and_render_cannot_hide_it(work):
    (work / "c.toml").write_text('[features.age]\nexpect = "decreasing"')
    result = run_cli("build", *INPUTS, "--config", "c.toml", "-q", "-o", "out.json")
    assert result.exit_code == 1
    assert "FAILED: The curve of age should be decreasing" in result.output

    (work / "model.joblib").unlink()
    # As Notepad saves it: with a byte order mark and Windows line ends.
    (work / "c.toml").write_bytes(
        '\ufeff[report]\r\ndate = 2025-03-01\r\n[features.age]\r\ncomment = "Accepted."'.encode()
    )
    assert run_cli("render", "out.json", "--config", "c.toml", "-o", "out.html").exit_code == 1
    assert all(
        part in (work / "out.html").read_text(encoding="utf-8")
        for part in ("Accepted.", "2025-03-01", "Failed")
    )


def test_render_cannot_pass_a_new_expectation_and_says_which_settings_it_ignores(work):
    run_cli("build", *INPUTS, "-o", "out.json")
    (work / "c.toml").write_text('[settings]\nbins = 3\n[features.age]\nexpect = "increasing"')
    result = run_cli("render", "out.json", "--config", "c.toml", "-o", "out.md")
    assert result.exit_code == 1
    assert "NOT TESTED" in result.output
    assert "other settings than the config's ('bins')" in result.output


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[reprot]", "Did you mean 'report'"),
        ("[report]\ntitel = 'x'", "Did you mean 'title'"),
        ("[report]\nversion = 1.10", "in quotes"),
        ("[report]\nlogo = 'absent.png'", "does not exist"),
        ("[report]\ntitle = “x”", "straight double quotes"),
        ("[features.age]\n[features.age]", "Edit the one that is already there"),
        ("[report]\nreviewers = 'a@example.org, b@example.org'", "several addresses"),
        ("[settings]\ngridpoints = 3", "Did you mean 'grid_points'"),
        ("[checks]\nmax_unlikely_share = 30", "0 to 1"),
        ("[features.agee]", "Did you mean 'age'"),
        ("[features.age]\nexpect = 'rising'", '"increasing", "decreasing" or "flat"'),
        ("[features.age]\ntolerance = 0.1", "no expect"),
        ("[features.Sepal.Width]\nunit = 'cm'", r'write \[features."Sepal.Width"\]'),
        ("x = " + "[" * 5000 + "]" * 5000, "at most 32 deep"),
        ("#" * 5_000_000, "at most 4 MB"),
    ],
    ids=lambda text: text[:30],
)
def test_a_faulty_config_names_the_cause(work, text, message):
    run_cli("build", *INPUTS, "--engine", "predict", "--grid-points", "2", "-o", "out.json")
    (work / "c.toml").write_text(text, encoding="utf-8")
    with pytest.raises(PdpReportError, match=message):
        pdpreport.load("out.json", config="c.toml")


def test_neither_redrawing_nor_a_second_try_turns_a_failed_limit_into_a_pass(work):
    run_cli("build", "other.joblib", *INPUTS[1:], "-o", "old.json")
    (work / "strict.toml").write_text("[checks]\nmax_change = 0.001")
    (work / "loose.toml").write_text("[checks]\nmax_change = 1")
    gate = ("build", *INPUTS, "--config", "strict.toml", "--baseline", "old.json")
    assert run_cli(*gate, "-o", "old.json").exit_code == 2
    assert run_cli(*gate, "-o", "new.json").exit_code == 1
    redrawn = run_cli("render", "new.json", "--config", "loose.toml", "-o", "new.md")
    assert (redrawn.exit_code, "stricter max_change" in redrawn.output) == (1, True)


def test_a_config_cannot_hide_which_kind_of_model_was_explained(work):
    (work / "c.toml").write_text('[report]\nmodel = "Scorecard"')
    run_cli("build", *INPUTS, "--config", "c.toml", "-o", "out.html")
    assert "Scorecard (RandomForestClassifier)" in (work / "out.html").read_text(encoding="utf-8")
