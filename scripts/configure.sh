#!/usr/bin/env bash
# usage: configure.sh DIRECTORY [CMAKE OPTION...]
# Configures a build of this checkout. A new one is for the GPUs in this machine, if it has any.
set -euo pipefail
directory=$1
shift

if [[ ! -f $directory/CMakeCache.txt ]]; then
  if command -v ninja > /dev/null; then export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}; fi
  if nvidia-smi -L &> /dev/null; then export CUDAARCHS=${CUDAARCHS:-native}; fi
fi
cmake -S "$(dirname "$0")/.." -B "$directory" "$@"
