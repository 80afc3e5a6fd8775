"""How many workers a run may use."""

import joblib


def worker_count(jobs: int | None) -> int:
    return int(joblib.cpu_count()) if jobs in (None, -1) else jobs or 1
