#!/usr/bin/env bash
# usage: variants.sh VARIANT...
# Builds lanesort in other ways than the default, each in build-VARIANT/, and tests the result.
#   sanitized   OpenCL only, with the host code under ASan and UBSan
#   fetched     OpenCL only and static, through FetchContent from this repository's last commit
#   static      OpenCL only and static, installed
#   ptx         CUDA only and static, with nothing but compute_75 PTX, which takes the paths of the oldest GPUs
#   cuda12      the CUDA library alone, for sm_75 and sm_80, by CUDA 12 from conda-forge; it needs micromamba
#   cards       the CUDA library alone, with machine code for each of the default architectures
#   crossed     the CUDA library alone, with Turing's code assembled for Hopper, as a driver does with the PTX
# The last three search the machine code for a fault of ptxas, with the toolkit's cuobjdump and nvdisasm.
set -euo pipefail
cd "$(dirname "$0")/.."

# usage: build [CMAKE OPTION...]
build() {
  scripts/configure.sh "$directory" -DLANESORT_EXAMPLES=OFF -DLANESORT_BENCHMARKS=OFF "$@"
  cmake --build "$directory" --parallel "$(nproc)"
}

cuda_alone=(-DLANESORT_CUDA=ON -DLANESORT_OPENCL=OFF -DLANESORT_TESTS=OFF -DLANESORT_WERROR=ON -DCMAKE_BUILD_TYPE=None)

for variant in "${@:?name a variant: sanitized, fetched, static, ptx, cuda12, cards or crossed}"; do
  echo "== $variant"
  directory=$PWD/build-$variant
  case $variant in
    sanitized)
      build -DLANESORT_CUDA=OFF -DCMAKE_BUILD_TYPE=None \
        -DCMAKE_CXX_FLAGS="-g1 -D_GLIBCXX_ASSERTIONS -fsanitize=address,undefined -fno-sanitize-recover=all"
      LSAN_OPTIONS=suppressions=$PWD/tests/driver_leaks.txt \
        ctest --test-dir "$directory" --output-on-failure --no-tests=error --tests-regex '^opencl(.numeric)?$'
      ;;
    fetched)
      tests/package/consume.sh "$directory" -DLANESORT_URL="file://$PWD" -DLANESORT_TAG="$(git rev-parse HEAD)" \
        -DLANESORT_CUDA=OFF -DLANESORT_SHARED=OFF
      ;;
    static)
      build -DLANESORT_CUDA=OFF -DLANESORT_SHARED=OFF -DLANESORT_TESTS=OFF -DCMAKE_BUILD_TYPE=None
      tests/package/check.sh install "$directory"
      ;;
    ptx)
      build -DLANESORT_OPENCL=OFF -DLANESORT_SHARED=OFF -DCMAKE_CUDA_ARCHITECTURES=75-virtual
      ctest --test-dir "$directory" --output-on-failure --no-tests=error
      ;;
    cuda12)
      toolkit=$PWD/build-drivers/cuda12
      [[ -x $toolkit/bin/nvcc ]] || micromamba create --quiet --yes --prefix "$toolkit" --override-channels \
        --channel conda-forge cuda-nvcc-impl=12 cuda-cudart-static=12
      CUDACXX=$toolkit/bin/nvcc build "${cuda_alone[@]}" '-DCMAKE_CUDA_ARCHITECTURES=75-real;80-real'
      scripts/check_uniform_registers.py "$directory/liblanesort.so"
      ;;
    cards)
      env -u CUDAARCHS cmake -S . -B "$directory" -DLANESORT_EXAMPLES=OFF -DLANESORT_BENCHMARKS=OFF "${cuda_alone[@]}"
      cmake --build "$directory" --parallel "$(nproc)"
      scripts/check_uniform_registers.py "$directory/liblanesort.so"
      ;;
    crossed)
      build "${cuda_alone[@]}" -DCMAKE_CUDA_ARCHITECTURES=OFF -DCMAKE_CUDA_FLAGS=-gencode=arch=compute_75,code=sm_90
      scripts/check_uniform_registers.py "$directory/liblanesort.so"
      ;;
    *) echo "there is no variant $variant" >&2 && exit 2 ;;
  esac
done
