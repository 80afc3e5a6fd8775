#!/bin/sh
# A release gate. The candidate becomes the next baseline only if it passes; the status is 1 if it does not.
#   python train.py german_credit.csv good.joblib
#   sh release.sh good.joblib german_credit.csv out/release --first-release
#   python train.py german_credit.csv worse.joblib --worse
#   sh release.sh worse.joblib german_credit.csv out/release
set -eu
here=$(dirname "$0") model=$1 data=$2 out=$3

# A first release is never inferred from a missing file: a job that has lost its baseline must fail.
if [ "${4:-}" = --first-release ]; then set -- --first-release; else set -- --baseline "$out/released.json"; fi

status=0
pdpreport build "$model" "$data" --target default --config "$here/pdpreport.toml" "$@" --quiet \
    -o "$out/report.pdf" -o "$out/summary.md" -o "$out/checks.xml" -o "$out/candidate.json" || status=$?

if [ "$status" -le 1 ] && [ -n "${GITHUB_STEP_SUMMARY:-}" ]; then cat "$out/summary.md" >>"$GITHUB_STEP_SUMMARY"; fi
if [ "$status" -eq 0 ]; then cp "$out/candidate.json" "$out/released.json"; fi
exit "$status"
