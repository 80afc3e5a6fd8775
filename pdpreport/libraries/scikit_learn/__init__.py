"""scikit-learn, and anything else that follows its interface."""

from pdpreport.libraries.common.adapter import Library
from pdpreport.libraries.scikit_learn.estimators import adapt

_SKOPS_TYPES = (
    r"collections\.OrderedDict|functools\.partial|numpy\.dtype",
    r"sklearn\.calibration\._(CalibratedClassifier|SigmoidCalibration)",
    r"sklearn\.compose\._column_transformer\._RemainderColsList",
    r"sklearn\.ensemble\._hist_gradient_boosting\.predictor\.TreePredictor",
    r"sklearn\.metrics\.(_dist_metrics\.EuclideanDistance64|_scorer\._(Passthrough)?Scorer)",
    r"sklearn\.(neighbors\._kd_tree\.KDTree|tree\._tree\.Tree)",
    r"sklearn\.neural_network\._stochastic_optimizers\.AdamOptimizer",
    r"sklearn\.utils\.(_bunch\.Bunch|validation\.check_array)",
    # The scorer and the splitter that a parameter search keeps. What these modules import stays out.
    r"sklearn\.metrics\._(classification|ranking|regression)\.\w+_(score|error|loss|deviance)",
    r"sklearn\.model_selection\._split\.\w*(KFold|Split)",
)

LIBRARY = Library(("sklearn",), adapt, adapts_steps=False, skops_types=_SKOPS_TYPES, mlflow_flavour="sklearn")
