#!/usr/bin/env bash
# usage: gpu.sh [STAGE...]
# Builds, tests and benchmarks on a machine with an NVIDIA GPU. It installs nothing and needs no network:
# CMAKE_PREFIX_PATH may name a copy of the dependencies that setup.sh lists. The stages, all by default:
#   build       in build/
#   test        CTest, with both backends required
#   huge        arrays of more than 2^32 elements, which take about 60 GB of the GPU's memory
#   sanitize    the suite "races" under each tool of compute-sanitizer
#   variants    the suite as on other cards: with the shared memory of Ampere and Ada, and with that of Turing from a
#               build with nothing but compute_75 PTX
#   python      a wheel of the module, against the NumPy, PyTorch and CuPy of python3, and its host time
#   benchmark   every named case, into build/benchmark.json
set -euo pipefail
cd "$(dirname "$0")/.."
export LANESORT_REQUIRE=${LANESORT_REQUIRE:-cuda,opencl}
tests=build/tests/lanesort_tests

# Containers often have NVIDIA's OpenCL driver without the file that announces it.
if [[ -z ${OCL_ICD_VENDORS:-}${OCL_ICD_FILENAMES:-} ]] && ! grep -qs nvidia /etc/OpenCL/vendors/*.icd; then
  export OCL_ICD_VENDORS=$PWD/build/opencl-vendors/
  mkdir -p "$OCL_ICD_VENDORS"
  echo libnvidia-opencl.so.1 > "$OCL_ICD_VENDORS/nvidia.icd"
fi

(($# > 0)) || set -- build test huge sanitize variants python benchmark
for stage in "$@"; do
  echo "== $stage"
  case $stage in
    build)
      scripts/configure.sh build -DLANESORT_CUDA=ON -DLANESORT_OPENCL=ON -DLANESORT_BENCHMARKS=ON
      cmake --build build --parallel "$(nproc)"
      ;;
    test) ctest --test-dir build --output-on-failure --no-tests=error ;;
    huge)
      for backend in cuda opencl; do $tests --backend=$backend --gpus --no-skip --test-suite=huge; done
      ;;
    sanitize)
      for tool in memcheck racecheck initcheck synccheck; do
        # A test downloads the whole list of oversize buckets, with the entries that no kernel has written.
        compute-sanitizer --tool $tool --check-api-memory-access no --error-exitcode 1 \
          $tests --backend=cuda --test-suite=races
      done
      ;;
    variants)
      for kib in 163 99; do LANESORT_TEST_SHARED_KIB=$kib ctest --test-dir build --output-on-failure --tests-regex '^cuda'; done
      LANESORT_TEST_SHARED_KIB=64 LANESORT_REQUIRE=cuda scripts/variants.sh ptx
      ;;
    python)
      rm -rf build/wheel
      CUDAARCHS=native python3 -m pip wheel --quiet --no-build-isolation --no-deps --wheel-dir build/wheel .
      python3 -m pip install --quiet --no-index --no-deps --target build/wheel/site build/wheel/*.whl
      PYTHONPATH=build/wheel/site python3 -m pytest -q -rs -p no:cacheprovider python/tests
      PYTHONPATH=build/wheel/site python3 scripts/python_host_time.py
      ;;
    benchmark) build/benchmarks/lanesort_bench --json build/benchmark.json ;;
    *) echo "there is no stage $stage" >&2 && exit 2 ;;
  esac
done
