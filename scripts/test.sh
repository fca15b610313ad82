#!/usr/bin/env bash
# Installs what is missing, builds, and runs the tests but for those labelled slow. Arguments go to CMake.
# What this machine cannot run is skipped, unless it is named as in LANESORT_REQUIRE=cuda,opencl,oclgrind.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/setup.sh oclgrind libdlpack-dev
directory=$(scripts/choose_build.sh "$@")
cmake --build "$directory" --parallel "$(nproc)"
ctest --test-dir "$directory" --parallel "$(nproc)" --output-on-failure --no-tests=error --label-exclude slow
