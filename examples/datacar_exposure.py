"""Claim frequency of motor policies: a Poisson model, weighted by exposure.

    python examples/datacar_exposure.py datacar.csv OUTPUT_FOLDER

The table is `dataCar` from the R package insuranceData (de Jong and Heller 2008, "Generalized Linear
Models for Insurance Data").
"""

import argparse
from pathlib import Path

import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.linear_model import PoissonRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, SplineTransformer

import pdpreport

DETAILS = {"title": "Motor claim frequency", "data": "dataCar (de Jong and Heller 2008)."}


def main() -> None:
    parser = argparse.ArgumentParser(description="Report on a claim frequency model.")
    parser.add_argument("data", type=Path, help="dataCar as a CSV file")
    parser.add_argument("folder", type=Path, help="where the report goes")
    parser.add_argument("--scale", default="response", help="link shows a tariff's relativities")
    arguments = parser.parse_args()

    policies = pd.read_csv(arguments.data)
    columns = make_column_transformer(
        (OneHotEncoder(), ["veh_body", "veh_age", "gender", "area", "agecat"]),
        (SplineTransformer(n_knots=4, knots="quantile"), ["veh_value"]),
    )
    model = make_pipeline(columns, PoissonRegressor(alpha=1e-4, solver="newton-cholesky"))
    claims_a_year = policies["numclaims"] / policies["exposure"]
    model.fit(policies, claims_a_year, poissonregressor__sample_weight=policies["exposure"])

    # `exposure` weights the policies by their years of cover, and turns the claim counts into rates.
    report = pdpreport.explain(
        model, policies, "numclaims", exposure="exposure", scale=arguments.scale, config={"report": DETAILS}
    )
    report.save(arguments.folder / "report.pdf", arguments.folder / "results.json")


if __name__ == "__main__":
    main()
