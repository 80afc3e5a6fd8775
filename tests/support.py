"""Independent references, and guards for what a machine may lack."""

import importlib
import os
import shutil

import numpy as np
import pandas as pd
import pytest


def unavailable(reason):
    """Skip, except in a complete CI run, where nothing may be missing."""
    if os.environ.get("PDPREPORT_TEST_COMPLETE"):
        pytest.fail(reason)
    pytest.skip(reason, allow_module_level=True)


def library(name):
    try:
        return importlib.import_module(name)
    except ImportError:
        return unavailable(f"{name} is not installed")


def program(name):
    return shutil.which(name) or unavailable(f"{name} is not on PATH")


def with_value(frame, **values):
    """A copy of the frame with each named column set to one value, in its own dtype."""
    changed = frame.copy()
    for name, value in values.items():
        filler = np.nan if pd.isna(value) else value
        changed[name] = pd.Series([filler] * len(frame), index=frame.index, dtype=frame[name].dtype)
    return changed


def loop_pd(predict, frame, feature, values, weights=None):
    """Partial dependence by its definition: one plain predict call for each value."""
    return np.array(
        [
            np.average(predict(with_value(frame, **{feature: value})), axis=0, weights=weights)
            for value in values
        ]
    )


def assert_matches_loop(table, predict, frame, weights=None, tolerance=1e-9):
    """Every curve of a one-output "pd" table equals the plain loop."""
    assert len(table)
    for feature, curve in table.groupby("feature"):
        expected = loop_pd(predict, frame, feature, curve["value"], weights)
        np.testing.assert_allclose(curve["pd"], expected, rtol=tolerance, atol=tolerance, err_msg=feature)
