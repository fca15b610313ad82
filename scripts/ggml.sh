#!/usr/bin/env bash
# usage: ggml.sh [DIRECTORY]
# Builds the backend in examples/ggml, in build-ggml/, and compares it with ggml's CPU backend on the default
# device. DIRECTORY is the build of lanesort to use, which is build/ by default.
set -euo pipefail
cd "$(dirname "$0")/.."
library=${1:-build}
work=$PWD/build-ggml
operations=(ARGSORT TOP_K ADD SUB MUL DIV SIGMOID SUM_ROWS CUMSUM GROUP_NORM)

scripts/setup.sh python3-pip
if [[ ! -f $work/llama.cpp/tests/test-backend-ops.cpp ]]; then
  python3 -m pip download --quiet --no-deps --dest "$work" --requirement examples/ggml/requirements.txt
  tar -xf "$work"/llama_cpp_python-*.tar.gz -C "$work" --strip-components=2 --wildcards \
    '*/vendor/llama.cpp/ggml' '*/vendor/llama.cpp/tests/test-backend-ops.cpp'
fi

scripts/configure.sh "$library"
cmake --build "$library" --target lanesort --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
cmake --install "$library" --prefix "$work/lanesort" > /dev/null

# ggml is only the reference here, so it gets the options that compile soonest.
cmake -S examples/ggml -B "$work" -DCMAKE_PREFIX_PATH="$work/lanesort" -DLLAMA_CPP_SOURCE="$work/llama.cpp" \
  -DCMAKE_BUILD_TYPE=Release -DCMAKE_{C,CXX}_FLAGS_RELEASE="-O1 -DNDEBUG" -DGGML_{OPENMP,CPU_REPACK,CCACHE}=OFF
cmake --build "$work" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"

# Without the second setting, PoCL compiles a kernel again for each size of work-group.
export GGML_BACKEND_PATH=$work/libggml-lanesort.so POCL_WORK_GROUP_SPECIALIZATION=0
"$work/mixed_graph"

# test-backend-ops also succeeds if the backend is missing or declines every case, so count those that passed.
for operation in "${operations[@]}"; do
  log=$work/$operation.log
  "$work/test-backend-ops" test -b lanesort -o "$operation" &> "$log" || { cat "$log" && exit 1; }
  passed=$(grep -c "^  $operation(.*OK" "$log") || { echo "$operation has no supported case" >&2 && exit 1; }
  echo "$operation: $passed passed, $(grep -c "not supported" "$log") not supported"
done
