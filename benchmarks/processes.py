"""Commands as whole processes, with default settings and every core."""

import os
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import joblib
import pandas as pd

PDPREPORT = (sys.executable, "-m", "pdpreport")
# A child's peak memory starts from its parent's, so the parent has to be a small process.
_LAUNCHER = """
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(time.perf_counter() - began, peak)
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_bytes: float


def cost_of(*command: str | Path, environment: Mapping[str, str] | None = None) -> Cost:
    printed = subprocess.check_output(
        [sys.executable, "-c", _LAUNCHER, *command], env={**os.environ, **(environment or {})}
    )
    return Cost(*map(float, printed.split()))


def saved(model: Any, table: pd.DataFrame, folder: str) -> tuple[str, str]:
    paths = f"{folder}/model.joblib", f"{folder}/table.parquet"
    joblib.dump(model, paths[0])
    table.to_parquet(paths[1], index=False)
    return paths


def build(model: Any, table: pd.DataFrame, folder: str, *flags: str) -> Cost:
    """To PDF and HTML."""
    outputs = "-o", f"{folder}/report.pdf", "-o", f"{folder}/report.html"
    return cost_of(*PDPREPORT, "build", *saved(model, table, folder), *outputs, *flags)
