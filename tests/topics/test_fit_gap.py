"""When the predictions are said to lie off the actuals as a whole."""

import numpy as np

import pdpreport
from tests.support import messages, normal_frame


def test_a_shifted_target_is_a_finding_and_noise_is_none():
    rows = normal_frame(300, "ab")
    assert messages(pdpreport.explain(lambda rows: rows["a"], rows, rows["a"] + 9), "fit-gap")
    assert not messages(pdpreport.explain(lambda rows: rows["a"], rows, rows["a"] + rows["b"]), "fit-gap")


def test_a_few_heavy_rows_do_not_make_an_unbiased_model_look_off():
    for seed in range(10):
        rows, weights = (
            normal_frame(2_000, "ab", seed),
            np.random.default_rng(99 - seed).lognormal(0, 2.5, 2_000),
        )
        settings = {"features": "a", "grid_points": 2, "rows": 5}
        fair = pdpreport.explain(
            lambda rows: rows["a"] / 9, rows, rows["a"] / 9 + rows["b"], weights, **settings
        )
        assert not messages(fair, "fit-gap")
    assert messages(
        pdpreport.explain(lambda rows: rows["a"] + 5, rows, rows["b"], weights, **settings), "fit-gap"
    )
