"""All that is known of a model library lies in its module here, whose `LIBRARY` describes it."""

# Module and name. Wrappers from the other libraries descend from scikit-learn's classes, so it comes last.
LIBRARIES = {
    "lightgbm": "LightGBM",
    "xgboost": "XGBoost",
    "catboost": "CatBoost",
    "statsmodels": "statsmodels",
    "glum": "glum",
    "interpret": "InterpretML",
    "h2o": "H2O",
    "onnx": "ONNX",
    "mlflow": "MLflow",
    "scikit_learn": "scikit-learn",
}
