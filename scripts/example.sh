#!/usr/bin/env bash
# Installs what is missing, builds, and sorts the same data on every device. Arguments go to CMake.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/setup.sh
scripts/configure.sh build "$@"
directory=build

# CUDA's kernels take three quarters of a build's time, so the example leaves them out where they cannot run.
# build/ keeps them, since what is installed from there may serve other machines.
if (($# == 0)) && grep -qx LANESORT_CUDA:BOOL=ON build/CMakeCache.txt && ! nvidia-smi -L &> /dev/null; then
  echo "nvidia-smi shows no GPU, so the example is built without CUDA. To include it, pass -DLANESORT_CUDA=ON."
  directory=build-example
  scripts/configure.sh $directory -DLANESORT_CUDA=OFF
fi

cmake --build $directory --parallel "$(nproc)" --target compare_devices
$directory/examples/compare_devices
