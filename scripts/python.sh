#!/usr/bin/env bash
# Builds a wheel of this repository's last commit, installs it into build-python/ as a user would, and tests it
# beside the CPU builds of PyTorch and JAX. It needs micromamba.
# Arguments go to pip, such as --config-settings=cmake.define.LANESORT_CUDA=OFF.
set -euo pipefail
cd "$(dirname "$0")/.."

# PyPI's build of PyTorch for Linux brings gigabytes of CUDA libraries, and conda-forge has one without them.
rm -rf build-python
micromamba create --yes --quiet --prefix "$PWD/build-python" --override-channels --channel conda-forge \
  python=3.12 pytorch-cpu=2.13 numpy pip
PYTHON=$PWD/build-python/bin/python scripts/wheel.sh "$@"
build-python/bin/pip install --quiet pytest==9.2.0 hypothesis==6.177.3 duckdb==2.0.1 jax==0.11.2 jaxlib==0.11.2 \
  array-api-strict==2.6.1 scipy==1.18.1 scikit-learn==1.10.0 transformers==5.27.1 build-wheel/dist/*.whl
# That PyTorch needs the environment's C++ runtime, and the module would otherwise load the system's first.
LD_PRELOAD=$PWD/build-python/lib/libstdc++.so.6 \
  POCL_WORK_GROUP_SPECIALIZATION=0 build-python/bin/pytest -q -rs -p no:cacheprovider python/tests
