"""Steps that work column by column keep the trees engine; any other step leads to predict."""

import numpy as np
import pandas as pd
import pytest
from sklearn import preprocessing as pre
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline, make_union

import pdpreport
from tests.compute.engines.support import assert_trees_match, mixed_table, numeric_table, opened, target
from tests.support import assert_matches_loop, library

NUMBERS, TEXT = ["smooth", "tied", "count", "sparse"], ["region", "shop"]
ENCODERS = {
    "ordinal": pre.OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1),
    "one-hot": pre.OneHotEncoder(handle_unknown="ignore", sparse_output=False),
    "infrequent": pre.OneHotEncoder(
        handle_unknown="infrequent_if_exist", max_categories=4, sparse_output=False
    ),
    "target": pre.TargetEncoder(),
}
NUMERIC_STEPS = {
    "scaler in place": pre.StandardScaler(copy=False),
    "quantiles": pre.QuantileTransformer(n_quantiles=20),
    "bins": pre.KBinsDiscretizer(3, strategy="uniform"),
    "splines": pre.SplineTransformer(),
    "ufunc": pre.FunctionTransformer(np.cos),
    "union": make_union(pre.MinMaxScaler(), pre.Binarizer()),
    "selection": SelectKBest(f_regression, k=3),
}
UNSEEN = pd.DataFrame({"region": pd.Series(["abroad", "north", np.nan], dtype=object)})


def forest():
    return RandomForestRegressor(5, random_state=0)


class AddsRarely(pre.StandardScaler):
    """Mixes two columns in a corner of the data that no check would visit."""

    def transform(self, X, copy=None):
        scaled = super().transform(X)
        scaled[:, 0] += 5 * ((scaled[:, 1] > 1.2) & (scaled[:, 3] > 3))
        return scaled


@pytest.mark.parametrize("encoder", ENCODERS)
def test_encoders_with_gaps_and_unseen_levels(encoder):
    frame, signal = mixed_table(0, dtype=object)
    steps = make_column_transformer((ENCODERS[encoder], TEXT), (SimpleImputer(add_indicator=True), NUMBERS))
    model = make_pipeline(steps, RandomForestClassifier(5, random_state=0))
    seen = (frame["region"] != "west").to_numpy()
    assert_trees_match(model.fit(frame[seen], target(signal, "multiclass")[seen]), frame, grids=[UNSEEN])


@pytest.mark.parametrize("step", NUMERIC_STEPS)
def test_numeric_steps(step):
    frame, signal = numeric_table(0)
    assert_trees_match(
        make_pipeline(SimpleImputer(), NUMERIC_STEPS[step], forest()).fit(frame, signal), frame
    )


def test_any_step_may_work_on_a_single_column():
    frame, signal = numeric_table(0, gaps=False)
    powers = pre.FunctionTransformer(lambda column: np.c_[column, column**2])
    steps = make_column_transformer((powers, ["smooth"]), remainder="passthrough")
    assert_trees_match(make_pipeline(steps, forest()).fit(frame, signal), frame)


def test_nested_pipeline_in_a_search():
    frame, signal = numeric_table(0)
    nested = make_pipeline(SimpleImputer(), "passthrough", make_pipeline(pre.RobustScaler(), forest()))
    search = GridSearchCV(nested, {"simpleimputer__strategy": ["mean", "median"]}, cv=2)
    assert_trees_match(search.fit(frame, signal), frame)


def test_xgboost_takes_absent_sparse_entries_as_missing():
    frame, signal = mixed_table(0, dtype=object)
    encoder = (pre.OneHotEncoder(), TEXT)
    steps = make_column_transformer(encoder, remainder="passthrough", sparse_threshold=1)
    model = make_pipeline(steps, library("xgboost").XGBRegressor(n_estimators=8, n_jobs=1)).fit(frame, signal)
    assert_trees_match(model, frame, tolerance=1e-5)


def test_a_level_that_no_row_has_still_moves_its_column():
    frame, signal = mixed_table(0, dtype=object)
    steps = make_column_transformer((ENCODERS["one-hot"], TEXT), (SimpleImputer(), NUMBERS))
    model = make_pipeline(steps, forest()).fit(frame, signal + 9 * (frame["region"] == "west"))
    others = frame[frame["region"] != "west"]
    table = pdpreport.partial_dependence(model, others, engine="trees", values={"region": ["west", "east"]})
    assert_matches_loop(table[table["feature"].isin(["region", "count"])], model.predict, others)


def test_a_level_that_only_a_late_row_has_is_overwritten():
    frame, signal = mixed_table(0, rows=600, dtype=object)
    frame.loc[590:, "region"], signal[590:] = "island", 30
    steps = make_column_transformer((ENCODERS["one-hot"], TEXT), (SimpleImputer(), NUMBERS))
    model = make_pipeline(steps, forest()).fit(frame, signal)
    only = {"features": ["region"], "values": {"region": ["west", "east"]}}
    assert_matches_loop(
        pdpreport.partial_dependence(model, frame, engine="trees", **only), model.predict, frame
    )


def test_one_hot_columns_of_the_table_move_as_one_feature():
    frame, signal = mixed_table(0)
    frame = frame.drop(columns="shop").fillna({"region": "north"})
    model = forest().fit(pd.get_dummies(frame), signal)
    table = pdpreport.partial_dependence(model, pd.get_dummies(frame), engine="trees", grid_points=3)
    assert "region" in set(table["feature"])
    assert_matches_loop(table, lambda rows: model.predict(pd.get_dummies(rows)), frame)


@pytest.mark.parametrize(
    "step",
    [
        PCA(),
        pre.Normalizer(),
        pre.PolynomialFeatures(),
        KNNImputer(),
        AddsRarely(),
        pre.FunctionTransformer(lambda rows: np.cumsum(np.asarray(rows), axis=1)),
        make_column_transformer((PCA(), ["smooth", "tied"]), remainder="passthrough"),
    ],
    ids=lambda step: type(step).__name__,
)
def test_a_step_that_mixes_columns_leads_to_predict(step):
    frame, signal = numeric_table(0, rows=60, gaps=False)
    model = make_pipeline(step, forest()).fit(frame, signal)
    with opened(model, frame) as (_, engine):
        assert engine.name == "predict"
        assert "step may mix columns" in engine.note
    with pytest.raises(pdpreport.PdpReportError, match="step may mix columns"):
        pdpreport.partial_dependence(model, frame, engine="trees")


def test_titanic_pipeline(data_dir):
    table = pd.read_csv(data_dir / "titanic.csv")
    levels, numbers = ["pclass", "sex", "embarked"], ["age", "sibsp", "parch", "fare"]
    encoder = pre.OrdinalEncoder(
        handle_unknown="use_encoded_value", unknown_value=-1, encoded_missing_value=-1
    )
    steps = make_column_transformer((encoder, levels), (SimpleImputer(), numbers))
    frame = table[levels + numbers]
    model = make_pipeline(steps, RandomForestClassifier(10, random_state=42)).fit(frame, table["survived"])
    assert_trees_match(model, frame)
