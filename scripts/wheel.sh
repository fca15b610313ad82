#!/usr/bin/env bash
# Builds a wheel of this repository's last commit into build-wheel/dist/, for the interpreter that PYTHON names
# or python3. Then it installs that wheel into a new environment and makes a call, with no compiler on PATH.
# Arguments go to pip, such as --config-settings=cmake.define.LANESORT_CUDA=OFF.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/setup.sh git python3-dev python3-venv
here=$PWD/build-wheel
rm -rf "$here"
"${PYTHON:-python3}" -m venv "$here/tools"
"$here/tools/bin/pip" install --quiet auditwheel==6.8.2 patchelf==0.19.3.0
"$here/tools/bin/pip" wheel --quiet --no-deps --wheel-dir "$here/plain" "$@" "git+file://$PWD@$(git rev-parse HEAD)"
# This puts the OpenCL loader into the wheel, and tags it with the oldest Linux that it runs on.
PATH=$here/tools/bin:$PATH auditwheel repair --wheel-dir "$here/dist" "$here"/plain/*.whl

"${PYTHON:-python3}" -m venv "$here/trial"
PATH=$here/trial/bin pip install --quiet --only-binary :all: "$here"/dist/*.whl
ln -s "$(command -v ld)" "$here/trial/bin" # PoCL links its kernels with this, and its package brings it.
PATH=$here/trial/bin python -c '
import lanesort, numpy
assert lanesort.sort(numpy.array([3, 1, 2], "float32")).tolist() == [1, 2, 3]
print("The wheel sorts on", lanesort.default_device())'
