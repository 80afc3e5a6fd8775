import os

import cloudpickle
import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC, LinearSVC

from pdpreport import PdpReportError
from tests.inputs.support import curves, people, problem_from, problem_of, written
from tests.support import assert_matches_loop, library

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
skl2onnx, onnxruntime = library("skl2onnx"), library("onnxruntime")

X, Y = people()
NUMBERS = X[["age", "income"]]
ANSWER = np.where(Y > 0, "yes", "no")


def saved(model, example, folder, **options):
    graph = skl2onnx.to_onnx(model, example, options=options or None)
    (folder / "model.onnx").write_bytes(graph.SerializeToString())
    return folder / "model.onnx"


@pytest.mark.filterwarnings("ignore:Stochastic Optimizer")
@pytest.mark.parametrize("zipmap", [True, False])
@pytest.mark.parametrize("model", [LogisticRegression(), MLPClassifier((3,), max_iter=20, random_state=0)])
def test_a_classifier_gives_probabilities_under_its_own_labels(model, zipmap, tmp_path):
    file = saved(model.fit(NUMBERS.to_numpy(), ANSWER), NUMBERS.to_numpy("float32"), tmp_path, zipmap=zipmap)
    problem = problem_from(file, written(NUMBERS.assign(answer=ANSWER), tmp_path), target="answer")
    assert (problem.predictor.quantity, problem.predictor.labels) == ("probability", ("no", "yes"))
    assert_matches_loop(
        curves(problem), lambda rows: model.predict_proba(rows.values)[:, 1], NUMBERS, None, 1e-5
    )


def test_scores_under_the_name_of_probabilities_are_called_scores(tmp_path):
    model = LinearSVC(dual=False).fit(NUMBERS.to_numpy(), ANSWER)
    problem = problem_from(saved(model, NUMBERS.to_numpy("float32"), tmp_path), written(NUMBERS, tmp_path))
    assert problem.predictor.quantity == "score"
    assert_matches_loop(
        curves(problem), lambda rows: model.decision_function(rows.values), NUMBERS, None, 1e-5
    )


def test_named_inputs_are_matched_and_their_categories_known(tmp_path):
    rows = X.rename(columns={"income": "income (net)"})
    columns = make_column_transformer(
        (OneHotEncoder(), ["city", "grade"]), (StandardScaler(), ["income (net)"])
    )
    model = make_pipeline(columns, Ridge()).fit(rows, Y)
    file = saved(model, rows.drop(columns="age").astype({"income (net)": "float32"}), tmp_path)
    problem = problem_from(file, written(rows, tmp_path))
    assert problem.kinds == {"income (net)": "numeric", "city": "categorical", "grade": "categorical"}
    assert_matches_loop(curves(problem), model.predict, rows, tolerance=1e-5)


def test_a_session_works_and_can_be_sent_to_another_process(tmp_path):
    model = Ridge().fit(NUMBERS.to_numpy(), Y)
    session = onnxruntime.InferenceSession(saved(model, NUMBERS.to_numpy("float32"), tmp_path))
    sent = cloudpickle.loads(cloudpickle.dumps(problem_of(session, NUMBERS).predictor))
    np.testing.assert_allclose(sent.predict(NUMBERS)[:, 0], model.predict(NUMBERS.to_numpy()), atol=1e-5)


def test_a_fraction_is_never_cut_to_fit_an_integer_input(tmp_path):
    whole = X[["age", "grade"]]
    file = saved(Ridge().fit(whole.to_numpy(), Y), whole.to_numpy(), tmp_path)
    with pytest.raises(PdpReportError, match=r"'age' set to 2\.5.*whole numbers only"):
        curves(problem_from(file, written(whole, tmp_path)), values={"age": [2.5]})


@pytest.mark.parametrize("probability", [False, True])
def test_a_support_vector_classifiers_numbers_follow_its_labels(probability, tmp_path):
    rows = NUMBERS / NUMBERS.std()
    model = SVC(kernel="linear", random_state=0, **{"probability": True} if probability else {}).fit(
        rows.to_numpy(), ANSWER
    )
    problem = problem_from(saved(model, rows.to_numpy("float32"), tmp_path), written(rows, tmp_path))

    def predict(rows):
        return model.predict_proba(rows.values)[:, 1] if probability else model.decision_function(rows.values)

    assert_matches_loop(curves(problem), predict, rows, tolerance=5e-3 if probability else 1e-4)


@pytest.mark.parametrize("classes", [2, 3])
def test_columns_in_another_order_than_the_labels_are_mended_or_refused(classes):
    onnx = library("onnx")
    model = LogisticRegression(C=99, max_iter=999).fit(
        NUMBERS.to_numpy(), pd.qcut(X.age, classes, labels=False)
    )
    graph = skl2onnx.to_onnx(model, NUMBERS.to_numpy("float32"), options={"zipmap": False})
    graph.graph.initializer.append(onnx.numpy_helper.from_array(np.roll(np.arange(classes), 1), "order"))
    graph.graph.node.append(onnx.helper.make_node("Gather", ["probabilities", "order"], ["moved"], axis=1))
    graph.graph.output[1].name = "moved"
    if classes == 3:
        with pytest.raises(PdpReportError, match="do not pick the classes"):
            problem_of(graph, NUMBERS)
    else:
        found = curves(problem_of(graph, NUMBERS))
        assert_matches_loop(found, lambda rows: model.predict_proba(rows.values)[:, 1], NUMBERS, None, 1e-4)


@pytest.mark.parametrize("batch", [1, 7])
def test_a_graph_with_a_fixed_batch(batch):
    model = LogisticRegression().fit(NUMBERS.to_numpy(), ANSWER)
    graph = skl2onnx.to_onnx(
        model, initial_types=[("X", skl2onnx.common.data_types.FloatTensorType([batch, 2]))]
    )
    found = curves(problem_of(graph, NUMBERS))
    assert_matches_loop(found, lambda rows: model.predict_proba(rows.values)[:, 1], NUMBERS, None, 1e-5)
