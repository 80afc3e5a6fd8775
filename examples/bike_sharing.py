"""A model of the first year's rentals, held against the second year. Hour and working day interact.

    python examples/bike_sharing.py hour.csv out/bike

Data: H. Fanaee-T and J. Gama 2013, Bike Sharing, UCI Machine Learning Repository.
"""

import sys
from pathlib import Path

import pandas as pd
from sklearn.ensemble import HistGradientBoostingRegressor

import pdpreport

CONFIG = {
    "report": {"title": "Hourly bike rentals", "data": "Bike Sharing (Fanaee-T and Gama 2013, UCI), 2011."},
    "features": {
        "hr": {"label": "hour"},
        "hum": {"label": "humidity"},
        "temp": {"label": "temperature (0 to 1)"},
        "atemp": {"label": "felt temperature"},
        "mnth": {"label": "month"},
        "weathersit": {"label": "weather (1 is clear)"},
    },
}


def main(data: Path, out: Path) -> None:
    hours = pd.read_csv(data).drop(columns=["instant", "dteday", "casual", "registered"])
    first, second = (
        year.drop(columns="yr") for _, year in hours.rename(columns={"cnt": "rentals"}).groupby("yr")
    )
    model = HistGradientBoostingRegressor(categorical_features=["season", "weathersit"], random_state=0)
    model.fit(first.drop(columns="rentals"), first["rentals"])
    report = pdpreport.explain(
        model, first, "rentals", samples={"2012": second}, data_role="train", config=CONFIG
    )
    report.save(out / "report.pdf", out / "report.html", out / "results.json")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
