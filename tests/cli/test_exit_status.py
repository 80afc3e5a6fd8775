"""The exit status is true, and a run that ends in any way leaves nothing behind."""

import os
import signal
import subprocess
import sys
import time

import joblib
import pytest

from tests.support import run_cli

pytestmark = pytest.mark.slow
COMMAND = [sys.executable, "-m", "pdpreport", "build"]


@pytest.fixture
def scratch(work, monkeypatch):
    (work / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(work / "scratch"))
    return work / "scratch"


@pytest.mark.parametrize(
    ("number", "said"), [(signal.SIGINT, "Interrupted."), (signal.SIGTERM, "Terminated.")]
)
def test_a_signal_leaves_no_file_and_no_process(number, said, work, scratch):
    (work / "slow.py").write_text(
        "import os, pathlib, tempfile, time\n"
        "parent = os.getpid()\n"
        "def predict(rows):\n"
        "    if os.getpid() != parent:\n"
        "        pathlib.Path('started').touch()\n"
        "        time.sleep(60)\n"
        "    with tempfile.TemporaryDirectory():\n"
        "        time.sleep(2.1 * (len(rows) > 1000))\n"
        "    return rows['age']\n"
    )
    with subprocess.Popen(
        [*COMMAND, "slow.py:predict", "data.csv", "--jobs", "2", "-o", "out/r.html"],
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while not (work / "started").exists() and process.poll() is None:
            time.sleep(0.05)
        # A terminal signals the whole group, and a CI job only the command.
        (os.killpg if number == signal.SIGINT else os.kill)(process.pid, number)
        # The pipe only closes once every worker that inherited it is gone too.
        assert process.communicate(timeout=20)[1].strip() == said
    assert (process.returncode, (work / "out").exists(), list(scratch.iterdir())) == (128 + number, False, [])


@pytest.mark.parametrize(("expect", "status"), [("increasing", 0), ("decreasing", 1)])
def test_a_closed_pipe_changes_no_status_and_a_pdf_leaves_no_folder(expect, status, work, scratch):
    (work / "c.toml").write_text(
        f'[features.age]\nexpect = "{expect}"\ntolerance = 0.3\nholds_for = "average"'
    )
    reader, writer = os.pipe()
    os.close(reader)
    output = ["-o", "out.json" if status else "out.pdf", "--features", "age"]
    done = subprocess.run(
        [*COMMAND, "model.joblib", "data.csv", "--config", "c.toml", *output], stdout=writer, stderr=writer
    )
    os.close(writer)
    assert (done.returncode, list(scratch.iterdir())) == (status, [])


class Exits:
    def __reduce__(self):
        return sys.exit, (0,)


@pytest.mark.parametrize("model", ["exits.joblib", "score.py:predict"])
def test_a_model_that_exits_with_zero_is_no_success(model, work):
    joblib.dump(Exits(), "exits.joblib")
    (work / "score.py").write_text("import sys\npredict = lambda d: sys.exit(0) if len(d) > 999 else d.age")
    done = run_cli("build", model, "data.csv", "-o", "out.json")
    assert (done.exit_code, "sys.exit(0)" in done.output) == (2, True)
