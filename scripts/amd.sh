#!/usr/bin/env bash
# Compiles every kernel for two of AMD's GPUs, and fails on private memory that should be registers. It needs no GPU,
# but the tests of build/ and micromamba. The sources and the assembly are left in build-drivers/amd/programs/.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/setup.sh clang-19
prefix=$PWD/build-drivers/amd
libraries=$prefix/lib/amdgcn/bitcode
[[ -e $libraries/ocml.bc ]] ||
  micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge --no-deps \
    rocm-device-libs=6.4.3

# A driver defines that macro, and clang alone does not.
export LANESORT_AMD_COMPILER="clang-19 -O3 --target=amdgcn-amd-amdhsa -D__OPENCL_VERSION__=200"
LANESORT_AMD_COMPILER+=" --rocm-device-lib-path='$libraries'"
root=$PWD
mkdir -p "$prefix/programs"
cd "$prefix/programs"
"$root/tests/shard.sh" "$root/build/tests/lanesort_tests" --no-skip --test-suite=amd
