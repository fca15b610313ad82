#!/usr/bin/env bash
# Installs what is missing, builds, and runs the tests but for those labelled slow. Arguments go to CMake.
# What this machine cannot run is skipped, unless it is named as in LANESORT_REQUIRE=cuda,opencl,oclgrind.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/setup.sh oclgrind libdlpack-dev
scripts/configure.sh build "$@"
cmake --build build --parallel "$(nproc)"
ctest --test-dir build --parallel "$(nproc)" --output-on-failure --no-tests=error --label-exclude slow
