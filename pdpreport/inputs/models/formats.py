"""One model file, whose format is told from its first bytes."""

import json
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import joblib

from pdpreport.errors import PdpReportError
from pdpreport.inputs.models.libraries import require

# What the supported libraries' own models hold besides the types that skops trusts by itself.
_KNOWN_TYPES = frozenset(
    {
        "collections.OrderedDict",
        "functools.partial",
        "numpy.dtype",
        "sklearn.calibration._CalibratedClassifier",
        "sklearn.calibration._SigmoidCalibration",
        "sklearn.compose._column_transformer._RemainderColsList",
        "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
        "sklearn.metrics._dist_metrics.EuclideanDistance64",
        "sklearn.metrics._scorer._PassthroughScorer",
        "sklearn.metrics._scorer._Scorer",
        "sklearn.neighbors._kd_tree.KDTree",
        "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
        "sklearn.tree._tree.Tree",
        "sklearn.utils._bunch.Bunch",
        "sklearn.utils.validation.check_array",
        *(f"catboost.core.CatBoost{kind}" for kind in ("", "Classifier", "Regressor")),
        *(f"lightgbm.sklearn.LGBM{kind}" for kind in ("Classifier", "Regressor", "Ranker")),
        *(
            f"xgboost.sklearn.XGB{kind}"
            for kind in ("Classifier", "Regressor", "RFClassifier", "RFRegressor")
        ),
        "lightgbm.basic.Booster",
        "xgboost.core.Booster",
    }
)
# The scorer and the splitter that a parameter search keeps. Anything that these modules import stays out.
_SEARCH_PARTS = re.compile(
    r"sklearn\.metrics\._(classification|ranking|regression)\.\w+_(score|error|loss|deviance)"
    r"|sklearn\.model_selection\._split\.\w*(KFold|Split)"
)
_TABLE_SUFFIXES = (".csv", ".tsv", ".parquet", ".xlsx")


def load_file(path: Path, trust: Sequence[str]) -> Any:
    with path.open("rb") as file:
        start = file.read(256)
    suffixes = [suffix.lower() for suffix in path.suffixes]
    if any(suffix in _TABLE_SUFFIXES for suffix in suffixes):
        raise PdpReportError(f"{path.name} is a table. Name the model first, then the data.")
    if start.startswith(b"version https://git-lfs"):
        raise PdpReportError(f"{path.name} is a Git LFS pointer, not the model. Run: git lfs pull")
    if ".onnx" in suffixes:
        return require("onnx", "ONNX files").load(path, format="protobuf")
    if ".skops" in suffixes:
        return _load_skops(path, trust)
    if start.startswith((b"tree\n", b"tree\r\n")):
        return require("lightgbm", "LightGBM files").Booster(model_str=path.read_text(encoding="utf-8"))
    if start.startswith(b"CBM1"):
        return _load_catboost(path, "cbm")
    if start.lstrip().startswith(b"{"):
        return (
            _load_catboost(path, "json")
            if b'"learner"' not in start and b"_info" in start
            else _load_xgboost(path)
        )
    if start.startswith(b"PK"):
        raise PdpReportError(
            f"{path.name} is an archive. A skops file must end in .skops. For any other library, write a "
            "function from a DataFrame to predictions and give it as file.py:name."
        )
    return _unpickle(path)


def _unpickle(path: Path) -> Any:
    # A pickle names the modules of the user's own classes, which a script would find in its folder.
    folders = [str(Path.cwd()), str(path.resolve().parent)]
    sys.path.extend(folder for folder in folders if folder not in sys.path)
    return joblib.load(path)


def _load_skops(path: Path, trust: Sequence[str]) -> Any:
    skops = require("skops.io", "skops files")
    untrusted = skops.get_untrusted_types(file=path)
    unknown = [
        name
        for name in untrusted
        if name not in {*_KNOWN_TYPES, *trust} and not _SEARCH_PARTS.fullmatch(name)
    ]
    if unknown:
        raise PdpReportError(
            f"{path.name} holds types that could run code. If you trust them, add: "
            + " ".join(f"--trust {name}" for name in unknown)
        )
    return skops.load(path, trusted=untrusted)


def _load_catboost(path: Path, form: str) -> Any:
    return require("catboost", "CatBoost files").CatBoost().load_model(str(path), format=form)


def _load_xgboost(path: Path) -> Any:
    """A file that a wrapper saved goes back into one, which stops at the best round as the original did."""
    xgboost = require("xgboost", "XGBoost files")
    content = bytearray(path.read_bytes())
    booster = xgboost.Booster(model_file=content)
    saved_by = json.loads(booster.attr("scikit_learn") or "{}").get("_estimator_type")
    wrappers = {"classifier": xgboost.XGBClassifier, "regressor": xgboost.XGBRegressor}
    if saved_by not in wrappers:
        return booster
    model = wrappers[saved_by](enable_categorical=True)
    model.load_model(content)
    return model
