"""What a report was made from, so that it can be made again."""

import datetime
import os
import platform

import numpy as np
import pandas as pd

from pdpreport.compute.fingerprints import data_fingerprints, model_fingerprint
from pdpreport.errors import PdpReportError
from pdpreport.inputs.problem import Problem
from pdpreport.results.explanation import Files, Record
from pdpreport.version import __version__

_DISTRIBUTIONS = {"sklearn": "scikit-learn"}


def make_record(problem: Problem, files: Files | None, command: str) -> Record:
    model = model_fingerprint(problem.predictor.model, files.model if files else None)
    versions = {
        "pdpreport": __version__,
        "Python": platform.python_version(),
        "numpy": np.__version__,
        "pandas": pd.__version__,
    }
    versions |= {_DISTRIBUTIONS.get(name, name): version for name, version in model.libraries.items()}
    return Record(
        _now().isoformat(),
        versions,
        model.sha256,
        *data_fingerprints(problem),
        files,
        command,
        modules=model.modules,
    )


def _now() -> datetime.datetime:
    epoch = os.environ.get("SOURCE_DATE_EPOCH")
    if not epoch:
        return datetime.datetime.now(datetime.UTC).replace(microsecond=0)
    try:
        return datetime.datetime.fromtimestamp(int(epoch), datetime.UTC)
    except (ValueError, OverflowError, OSError):
        raise PdpReportError(f"SOURCE_DATE_EPOCH must be whole seconds since 1970, not {epoch!r}.") from None
