#!/usr/bin/env bash
# Installs the Python module as a user would, from this repository's last commit into build-python/, and tests
# it. Arguments go to pip, such as --config-settings=cmake.define.LANESORT_CUDA=OFF.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/setup.sh git python3-dev python3-venv
python3 -m venv --clear build-python
build-python/bin/pip install --quiet "$@" pytest==9.2.0 hypothesis==6.177.3 "git+file://$PWD@$(git rev-parse HEAD)"
POCL_WORK_GROUP_SPECIALIZATION=0 build-python/bin/pytest -q -rs -p no:cacheprovider python/tests
