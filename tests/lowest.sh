#!/usr/bin/env bash
# The main jobs, with the given Python. `make lowest` gives one with the oldest libraries allowed.
set -euo pipefail
python=$1
samples=$(cd "$(dirname "$0")/data/awkward" && pwd)
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
export HARNESS_WORKSPACE=$folder/outputs HARNESS_CACHE=$folder/cache
unset MLFLOW_TRACKING_URI

"$python" -m harness dataset=iris kernel=rbf -m | grep -F 'has an error of 0.047'
"$python" -m harness sync
"$python" -m harness report
"$python" -m harness fit dataset=file "dataset.path=$samples/plain.csv.zip" baselines=[logistic] \
  --model model --probabilities --register trees
for file in plain.dta plain.RData footnote.csv; do
  "$python" -m harness predict models:/trees/1 "$samples/$file" --probabilities | grep -c ^oak
done
for file in plain.mat merged-feature.xlsx word-named-target.arff; do
  "$python" -m harness describe dataset=file "dataset.path=$samples/$file" | grep -F '40 rows'
done
