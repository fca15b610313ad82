#!/usr/bin/env bash
# usage: choose_build.sh [CMAKE OPTION...]
# Configures build/, and prints the folder in which to build what is to run on this machine.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/configure.sh build "$@" >&2

# CUDA's kernels take most of a build's time, so they are left out where they cannot run.
# build/ keeps them, since what is installed from there may serve other machines.
if (($# == 0)) && grep -qx LANESORT_CUDA:BOOL=ON build/CMakeCache.txt && ! nvidia-smi -L &> /dev/null; then
  echo "nvidia-smi shows no GPU, so this builds without CUDA. To include it, pass -DLANESORT_CUDA=ON." >&2
  scripts/configure.sh build-no-cuda -DLANESORT_CUDA=OFF >&2
  echo build-no-cuda
else
  echo build
fi
