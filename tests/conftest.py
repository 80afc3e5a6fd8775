import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support import unavailable

# Two of the libraries under test would otherwise report home.
os.environ.update(ORT_DISABLE_TELEMETRY="1", MLFLOW_DISABLE_TELEMETRY="true")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=25)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data_dir():
    folder = os.environ.get("PDPREPORT_TEST_DATA")
    if not folder:
        unavailable("PDPREPORT_TEST_DATA does not name the folder of real tables")
    return Path(folder)
