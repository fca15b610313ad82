#!/usr/bin/env bash
# usage: consume.sh DIRECTORY [CMAKE OPTION...]
# Builds the project in this folder from scratch, in DIRECTORY, and runs its program.
set -euo pipefail
directory=$1
shift

rm -rf "$directory"
cmake -S "$(dirname "$0")" -B "$directory" "$@"
cmake --build "$directory" --parallel "$(nproc)"
"$directory/consumer"
