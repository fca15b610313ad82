#!/usr/bin/env bash
# usage: configure.sh DIRECTORY [CMAKE OPTION...]
# Configures a build of this checkout. A new one is for the GPUs in this machine. With none, it gets
# Hopper's machine code and Turing's PTX, which every GPU can run and which compile sooner than CMake's default.
set -euo pipefail
directory=$1
shift

if [[ ! -f $directory/CMakeCache.txt ]]; then
  if command -v ninja > /dev/null; then export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}; fi
  if nvidia-smi -L &> /dev/null; then export CUDAARCHS=${CUDAARCHS:-native}; fi
  export CUDAARCHS=${CUDAARCHS:-75-virtual;90-real}
fi
cmake -S "$(dirname "$0")/.." -B "$directory" "$@"
