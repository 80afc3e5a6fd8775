import gc
import os
from pathlib import Path

import joblib
import pytest
from filelock import FileLock
from hypothesis import settings
from sklearn.ensemble import RandomForestClassifier

from pdpreport.render.formats import FORMATS
from tests.samples import small_report
from tests.support import library, normal_frame, program, unavailable

# Some of the libraries under test would otherwise report home.
os.environ.update(DO_NOT_TRACK="1", ORT_DISABLE_TELEMETRY="1", MLFLOW_DISABLE_TELEMETRY="true")
gc.set_threshold(200_000, 20, 50)  # with every model library loaded, each full collection takes long

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=25)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data_dir():
    folder = os.environ.get("PDPREPORT_TEST_DATA")
    if not folder:
        unavailable("PDPREPORT_TEST_DATA does not name the folder of real tables")
    return Path(folder)


@pytest.fixture
def work(tmp_path, monkeypatch):
    """A working folder that holds model.joblib, other.joblib and data.csv, whose target is y."""
    rows = normal_frame(120, ["age", "debt, net"]).round(3)
    y = (rows.sum(axis=1) > 0).map({True: "yes", False: "no"})
    for seed, name in enumerate(("model", "other")):
        joblib.dump(RandomForestClassifier(5, random_state=seed).fit(rows, y), tmp_path / f"{name}.joblib")
    rows.assign(y=y).to_csv(tmp_path / "data.csv", index=False)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(scope="session")
def report():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SOURCE_DATE_EPOCH", "1700000000")  # so that every worker has the same one
        return small_report()


@pytest.fixture(scope="session")
def files(report, tmp_path_factory, worker_id):
    """The report in every format, as out.pdf and so on, and as archive.pdf. The workers share them."""
    base = tmp_path_factory.getbasetemp()
    folder = (base if worker_id == "master" else base.parent) / "files"
    with FileLock(f"{folder}.lock"):
        if not (folder / "archive.pdf").exists():
            report.save(*(folder / f"out{suffix}" for suffix in FORMATS))
            report.save(folder / "archive.pdf", archive=True)
    return folder


@pytest.fixture(scope="module")
def browser():
    path = program("chromium")
    with library("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture(scope="session")
def h2o():
    """The client, connected to a cluster on the loopback address."""
    from pdpreport.libraries.h2o.connection import start_cluster

    program("java")
    start_cluster(client := library("h2o"))
    client.no_progress()
    return client


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"browser", "cluster", "data_dir", "demo", "files", "h2o"} & set(item.fixturenames):
            item.add_marker("slow")
    # The longest files start first, so that the workers finish together.
    longest = [
        "test_examples.py",
        "test_real_tables.py",
        "test_conformance.py",
        "test_demo.py",
        "test_pages.py",
    ]
    items.sort(key=lambda item: longest.index(item.path.name) if item.path.name in longest else len(longest))
