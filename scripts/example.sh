#!/usr/bin/env bash
# Installs what is missing, builds, and sorts the same data on every device. Arguments go to CMake.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/setup.sh
scripts/configure.sh build "$@"
cmake --build build --parallel "$(nproc)" --target compare_devices
build/examples/compare_devices
