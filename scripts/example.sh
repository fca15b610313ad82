#!/usr/bin/env bash
# Installs what is missing, builds, and sorts the same data on every device. Arguments go to CMake.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/setup.sh
directory=$(scripts/choose_build.sh "$@")
cmake --build "$directory" --parallel "$(nproc)" --target compare_devices
"$directory/examples/compare_devices"
