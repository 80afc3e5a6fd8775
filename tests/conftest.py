import gc
import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support import unavailable

# Two of the libraries under test would otherwise report home.
os.environ.update(ORT_DISABLE_TELEMETRY="1", MLFLOW_DISABLE_TELEMETRY="true")
# Test workers share the cores, so an idle OpenMP thread must sleep, not spin.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
gc.set_threshold(200_000, 20, 50)  # with every model library loaded, each full collection takes long

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=25)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data_dir():
    folder = os.environ.get("PDPREPORT_TEST_DATA")
    if not folder:
        unavailable("PDPREPORT_TEST_DATA does not name the folder of real tables")
    return Path(folder)
