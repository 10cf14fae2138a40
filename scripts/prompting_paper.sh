#!/usr/bin/env bash
# The figures of docs/prompting.md.   usage: scripts/prompting_paper.sh DATA_FOLDER
set -euo pipefail
templates=()
for name in directly comma semicolon conjunction parenthesis; do templates+=(--template "$name"); done
run() { dejadit evaluate --from en --to de --method plain --method prompt "$@"; }

for set in postgres libreoffice; do
  on=("$1/$set.en-de/test.tsv" --memory "$1/$set.en-de/tm.tsv.gz")
  run "${on[@]}" --model google-t5/t5-small --threshold 0.4 "${templates[@]}" --method fragments
  run "${on[@]}" --model google-t5/t5-small --method recall
done
# Length: the test set is its own memory, so that every match is perfect.
run "$1/jrc.en-de/test.tsv" --memory "$1/jrc.en-de/test.tsv" --model google-t5/t5-small \
  --no-reuse --method recall
for set in postgres libreoffice; do
  run "$1/$set.en-de/test.tsv" --memory "$1/$set.en-de/tm.tsv.gz" --model google-t5/t5-base \
    --method recall
done
