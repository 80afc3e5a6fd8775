import hashlib
import pickle
import subprocess
import sys

import cloudpickle
import joblib
import numpy as np
import pytest
import sklearn
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import (
    GradientBoostingClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from pdpreport import PdpReportError
from pdpreport.inputs.model_files import load_model
from tests.inputs.support import curves, encoding, messages, people, problem_from, problem_of, written
from tests.support import assert_matches_loop, library

X, Y = people()
MODEL = encoding(Ridge()).fit(X, Y)
SCORER = """
from dataclasses import dataclass

@dataclass
class Scorer:
    slope: float

    def predict(self, rows):
        return self.slope * rows["age"] + (rows["city"] == "Oslo")

model = Scorer(2.0)
"""


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.chdir(tmp_path)
    return written(X, tmp_path)


def doubled(rows):
    return rows * 2


@pytest.mark.parametrize("name", ["model.joblib", "model.joblib.gz", "model.pkl", "model"])
def test_pickles_load_under_any_name(name, data, tmp_path):
    file = tmp_path / name
    if "joblib" in name:
        joblib.dump(MODEL, file)
    else:
        file.write_bytes(pickle.dumps(MODEL))
    assert_matches_loop(curves(problem_from(file, data)), MODEL.predict, X)
    source = load_model(str(file), ())[1]
    assert (source.name, source.sha256) == (name, hashlib.sha256(file.read_bytes()).hexdigest())


@pytest.mark.filterwarnings("ignore:Stochastic Optimizer")
@pytest.mark.parametrize(
    "model",
    [
        encoding(RandomForestClassifier(2)),
        encoding(GradientBoostingClassifier(n_estimators=2)),
        encoding(KNeighborsClassifier()),
        encoding(MLPClassifier((2,), max_iter=2)),
        HistGradientBoostingClassifier(max_iter=2, categorical_features=["city"]),
        CalibratedClassifierCV(encoding(LogisticRegression()), cv=2),
        GridSearchCV(encoding(LogisticRegression()), {}, cv=StratifiedKFold(2), scoring="roc_auc"),
    ],
)
def test_skops_loads_the_libraries_own_types(model, data, tmp_path):
    library("skops.io").dump(model.fit(X, Y > 0), tmp_path / "model.skops")
    problem = problem_from(tmp_path / "model.skops", data)
    np.testing.assert_allclose(problem.predictor.response(problem.frame), model.predict_proba(X))


def test_skops_loads_other_types_only_when_they_are_trusted(data, tmp_path):
    model = encoding(make_pipeline(FunctionTransformer(doubled), Ridge())).fit(X, Y)
    library("skops.io").dump(model, tmp_path / "model.skops")
    with pytest.raises(PdpReportError, match=f"add: --trust {__name__}.doubled$"):
        problem_from(tmp_path / "model.skops", data)
    problem = problem_from(tmp_path / "model.skops", data, trust=[f"{__name__}.doubled"])
    assert_matches_loop(curves(problem), model.predict, X)


@pytest.mark.parametrize("reference", ["own_scorer.py:model", "own_scorer:model.predict"])
def test_an_object_in_a_python_file_is_a_model(reference, data, tmp_path):
    (tmp_path / "own_scorer.py").write_text(SCORER)
    problem = problem_from(reference, data)
    assert_matches_loop(curves(problem), lambda rows: 2 * rows.age + (rows.city == "Oslo"), X)
    assert load_model(reference, ())[1].sha256 == hashlib.sha256(SCORER.encode()).hexdigest()
    sys.modules.pop("own_scorer", None)


def test_a_model_from_a_python_file_travels_without_the_file(data, tmp_path):
    (tmp_path / "own_scorer.py").write_text(SCORER)
    problem = problem_from("own_scorer.py:model", data)
    sent = cloudpickle.dumps(problem.predictor)
    (tmp_path / "own_scorer.py").unlink()
    assert pickle.loads(sent).predict(problem.frame)[0, 0] == 2 * X.age[0] + (X.city[0] == "Oslo")


def saved_by_another_version():
    current = sklearn.__version__.encode()
    other = b"0" + current[1:]
    return pickle.dumps(MODEL).replace(current, other), other.decode()


def test_a_version_mismatch_that_loads_is_a_finding(data, tmp_path):
    content, other = saved_by_another_version()
    (tmp_path / "model.pkl").write_bytes(content)
    found = messages(problem_from(tmp_path / "model.pkl", data), "version-mismatch")
    assert found.count(f"saved with scikit-learn {other} and loaded with {sklearn.__version__}") == 1


def test_a_version_mismatch_that_fails_names_the_version_to_install(data, tmp_path):
    content, other = saved_by_another_version()
    (tmp_path / "model.pkl").write_bytes(content.replace(b"_column_transformer", b"_column_transformed"))
    with pytest.raises(PdpReportError, match=f"pip install scikit-learn=={other}"):
        problem_from(tmp_path / "model.pkl", data)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("m.pkl", b"cabsent_library.trees\nModel\n)R.", "needs the module 'absent_library'"),
        ("m.pkl", b"c__main__\nOwnStep\n)R.", "code from the script that saved it"),
        ("m.pkl", pickle.dumps(MODEL)[:300], "damaged"),
        ("m.pkl", b"", "damaged"),
        ("m.pkl", b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ("m.pt", b"PK\x03\x04", "file.py:name"),
        ("m.csv", b"a,b\n1,2\n", "Name the model first"),
        ("m.py", b"", "m.py:predict"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_holds_no_usable_model_is_explained(name, content, message, data, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(PdpReportError, match=message):
        problem_from(name, data)


@pytest.mark.parametrize(
    ("reference", "message"),
    [
        ("absent.joblib", "no model file"),
        ("absent.py:model", "no file 'absent.py'"),
        ("absent_module:model", "No module named 'absent_module'"),
        ("json:lods", "Did you mean 'loads'"),
        (".", "no MLmodel file"),
    ],
)
def test_a_wrong_reference_is_explained(reference, message, data):
    with pytest.raises(PdpReportError, match=message):
        problem_from(reference, data)


@pytest.mark.slow
def test_no_optional_library_is_imported_for_a_scikit_learn_model(data, tmp_path):
    joblib.dump(MODEL, tmp_path / "model.joblib")
    script = (
        "import sys; from pdpreport.inputs.model_files import load_model;"
        "load_model('model.joblib', ());"
        "print({'lightgbm', 'xgboost', 'catboost', 'statsmodels', 'onnx', 'mlflow'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


@pytest.fixture
def mlflow(monkeypatch):
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
    return library("mlflow")


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("saved_as", ["cloudpickle", "skops"])
def test_an_mlflow_folder_gives_the_probabilities_of_its_native_model(saved_as, mlflow, data, tmp_path):
    numbers = X[["income", "age"]]
    model = LogisticRegression().fit(numbers.to_numpy(), Y > 0)
    signature = mlflow.models.infer_signature(numbers)
    folder = tmp_path / "saved"
    library("mlflow.sklearn").save_model(
        model, folder, signature=signature, serialization_format=saved_as, pip_requirements=[]
    )
    for problem in (problem_from(folder, data), problem_of(mlflow.pyfunc.load_model(str(folder)), X)):
        assert_matches_loop(curves(problem), lambda rows: model.predict_proba(rows.values)[:, 1], numbers)
    before = load_model(str(folder), ())[1]
    (folder / "requirements.txt").write_text("changed")
    assert before.name == "saved"
    assert load_model(str(folder), ())[1].sha256 != before.sha256


@pytest.mark.filterwarnings("ignore")
def test_a_generic_mlflow_model_gets_the_types_of_its_signature(mlflow, data, tmp_path):
    class Scorer(mlflow.pyfunc.PythonModel):
        def predict(self, context, model_input):
            return model_input.age * (model_input.city == "Oslo")

    signature = mlflow.models.infer_signature(X[["age", "city"]].astype({"age": float}))
    mlflow.pyfunc.save_model(
        tmp_path / "saved", python_model=Scorer(), signature=signature, pip_requirements=[]
    )
    problem = problem_from(tmp_path / "saved", data)
    assert problem.features == ("age", "city")
    assert_matches_loop(curves(problem), lambda rows: rows.age * (rows.city == "Oslo"), X)


def test_an_mlflow_signature_of_one_matrix(mlflow, tmp_path):
    class Scorer(mlflow.pyfunc.PythonModel):
        def predict(self, context, model_input):
            return model_input @ np.array([1, 2], "float32")

    rows = X[["age", "income"]]
    signature = mlflow.models.infer_signature(rows.to_numpy("float32"))
    mlflow.pyfunc.save_model(
        tmp_path / "model", python_model=Scorer(), signature=signature, pip_requirements=[]
    )
    problem = problem_from(tmp_path / "model", written(rows, tmp_path))
    assert_matches_loop(curves(problem), lambda rows: rows.age + 2 * rows.income, rows, tolerance=1e-5)
