import hashlib
import json
import os
import pty
import shlex
import subprocess
import sys

import pytest

from tests.support import run_cli

BUILD = ("build", "model.joblib", "data.csv", "--target", "y")
COMMAND = [sys.executable, "-m", "pdpreport"]


def results(work, name="out.json"):
    return json.loads((work / name).read_bytes())["explanation"]


def test_help_imports_nothing_heavy_and_says_that_a_pickle_runs_code():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "pdpreport", "build", "--help"],
        capture_output=True,
        text=True,
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"numpy", "pandas", "sklearn", "matplotlib", "weasyprint", "numba"}
    assert "runs the code in it" in " ".join(done.stdout.split())


def test_build_summarises_and_quiet_prints_nothing(work):
    output = run_cli(*BUILD, "-o", "new/out.json").output
    assert output.startswith("Explained 2 features on 120 rows")
    assert "Wrote new/out.json" in output
    assert "\x1b" not in output
    assert run_cli(*BUILD, "-o", "out.json", "--quiet").output == ""


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "out.txt"], "End it in .pdf"),
        (["-o", "data.csv"], "would replace an input"),
        (["-o", "data.csv/out.json"], "Cannot write"),
        (["-o", "out.json", "--archive"], "An archive is a PDF"),
        (["-o", "out.json", "--grid-points", "many"], "grid_points cannot be 'many'"),
        (["-o", "out.json", "--values", "age"], "FEATURE=V,V"),
        (["-o", "out.json", "--features", "agee"], "'age'"),
        (["-o", "out.json", "--config", "absent.toml"], "pdpreport init"),
        (["-o", "out.json", "--baseline", "data.csv"], "not JSON"),
        (["-o", "out.html", "--templates", "."], "neither custom.html nor custom.css"),
    ],
)
def test_bad_input_is_one_message_and_status_2_and_touches_no_file(work, arguments, message):
    (work / "out.json").write_text("earlier")
    before = {path: path.read_bytes() for path in work.iterdir()}
    result = run_cli(*BUILD, *arguments)
    assert (result.exit_code, result.output.count("\n")) == (2, 1)
    assert message in result.output
    assert {path: path.read_bytes() for path in work.iterdir()} == before


def test_the_recorded_command_reproduces_the_run_and_names_no_folder(work):
    flags = shlex.split(
        """--values 'age=-1,0.5,' --pairs 'age,"debt, net"' --groups 'all=age,"debt, net"'
        --percentiles 1,99.5 --class-names no=good,yes=bad --breaks 'debt, net=-1,0,1'
        --rows 100 --seed 4 --separator , --jobs 1"""
    )
    assert (
        run_cli(
            "build", work / "model.joblib", work / "data.csv", "--target", "y", *flags, "-o", "out.json"
        ).exit_code
        == 0
    )
    first = results(work)
    assert first["settings"]["values"] == {"age": [-1, 0.5, None]}
    assert first["record"]["files"]["data"] == {
        "name": "data.csv",
        "sha256": hashlib.sha256((work / "data.csv").read_bytes()).hexdigest(),
        "is_code": False,
    }
    assert work.name not in (work / "out.json").read_text()
    run_cli(*shlex.split(first["record"]["command"].replace("report.pdf", "again.json"))[1:])
    again = results(work, "again.json")
    assert again | {"record": None} == first | {"record": None}


@pytest.mark.slow
def test_the_same_inputs_give_the_same_bytes_in_every_format(work):
    names = [f"out.{suffix}" for suffix in ("pdf", "html", "json", "csv", "xlsx", "md", "eml")]
    for run in ("1", "2"):
        outputs = [word for name in names for word in ("-o", f"{run}/{name}")]
        environment = os.environ | {
            "SOURCE_DATE_EPOCH": "1700000000",
            "PYTHONHASHSEED": run,
            "TZ": f"UTC+{run}",
        }
        subprocess.run([*COMMAND, *BUILD, "--archive", "--jobs", run, *outputs], env=environment, check=True)
    assert [
        name for name in names if (work / "1" / name).read_bytes() != (work / "2" / name).read_bytes()
    ] == []
    assert results(work, "1/out.json")["record"]["created"] == "2023-11-14T22:13:20+00:00"


@pytest.mark.slow
def test_a_terminal_gets_a_progress_bar(work):
    reader, terminal = pty.openpty()
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen([*COMMAND, *BUILD, "-o", "out.json"], stderr=terminal, env=environment) as process:
        shown = b""
        while b"Loading" not in shown:
            shown += os.read(reader, 4096)
    assert (process.returncode, b"\x1b[" in shown) == (0, True)
