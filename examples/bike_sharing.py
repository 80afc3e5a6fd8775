"""A regression with a strong interaction: rentals by hour differ between working days and the rest.

    python examples/bike_sharing.py hour.csv out/bike

Data: H. Fanaee-T and J. Gama 2013, Bike Sharing, UCI Machine Learning Repository.
"""

import sys
from pathlib import Path

import pandas as pd
from sklearn.ensemble import HistGradientBoostingRegressor

import pdpreport

CONFIG = {
    "report": {"title": "Hourly bike rentals", "data": "Bike Sharing (Fanaee-T and Gama 2013, UCI)."},
    "features": {"hr": {"label": "hour"}, "hum": {"label": "humidity"}, "atemp": {"label": "felt temp"}},
}


def main(data: Path, out: Path) -> None:
    X = pd.read_csv(data).drop(columns=["instant", "dteday", "casual", "registered"])
    y = X.pop("cnt").rename("rentals")
    model = HistGradientBoostingRegressor(categorical_features=["season", "weathersit"], random_state=0)
    report = pdpreport.explain(model.fit(X, y), X, y, config=CONFIG)
    report.save(out / "report.pdf", out / "report.html", out / "results.json")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
