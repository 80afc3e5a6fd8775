"""A one-hot category with thousands of levels."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeRegressor

import pdpreport
from tests.support import assert_matches_loop


@pytest.mark.slow
@pytest.mark.parametrize(
    "last", [Ridge(), DecisionTreeRegressor(max_leaf_nodes=1500)], ids=["linear", "tree"]
)
def test_no_matrix_of_levels_by_levels_is_held(last):
    random, levels = np.random.default_rng(0), 4000
    rows = pd.DataFrame({"a": random.random(levels), "postcode": [f"p{at}" for at in range(levels)]})
    encode = make_column_transformer((OneHotEncoder(), ["postcode"]), remainder="passthrough")
    model = make_pipeline(encode, last).fit(rows, rows["a"] + random.normal(size=levels))
    pdpreport.partial_dependence(model, rows[:50], jobs=1)  # imports and compiles
    tracemalloc.start()
    try:
        curves = pdpreport.partial_dependence(model, rows, jobs=1)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 8 * levels**2
    # The predict engine would average a sample of the rows, and so not match.
    assert_matches_loop(curves.groupby("feature").head(3), model.predict, rows)
