#!/bin/sh
# File an archive PDF, then prove from the PDF alone that it describes this model and this data.
#   sh governance.sh german_credit.csv out/governance
set -eu
here=$(dirname "$0") data=$1 out=$2
mkdir -p "$out"

python "$here/train.py" "$data" "$out/model.joblib"
pdpreport build "$out/model.joblib" "$data" --target default --config "$here/pdpreport.toml" \
    --first-release --archive -o "$out/report.pdf" -o "$out/tables.xlsx"
pdpreport verify "$out/report.pdf" "$out/model.joblib" "$data"
