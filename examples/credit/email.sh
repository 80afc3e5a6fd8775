#!/bin/sh
# Write an email draft to the reviewers in the config. Nothing is sent: open the file in a mail client.
#   sh email.sh german_credit.csv out/email
set -eu
here=$(dirname "$0") data=$1 out=$2
mkdir -p "$out"

python "$here/train.py" "$data" "$out/model.joblib"
pdpreport build "$out/model.joblib" "$data" --target default --config "$here/pdpreport.toml" \
    --first-release -o "$out/report.eml"
