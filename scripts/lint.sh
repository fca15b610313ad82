#!/usr/bin/env bash
# Runs the formatters' checks and the linters, after a build in build/. Any finding is an error.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/setup.sh git clang-format-14 clang-tidy-14 shellcheck python3-venv
tools=build/lint-tools
[[ -x $tools/bin/pip ]] || python3 -m venv $tools
# mypy reads the annotations of the last three.
$tools/bin/pip install --quiet ruff==0.14.4 mypy==1.18.2 numpy==2.4.6 pytest==9.2.0 hypothesis==6.177.3

# usage: check PATTERN... -- COMMAND...
check() {
  local patterns=()
  while [[ $1 != -- ]]; do patterns+=("$1") && shift; done
  shift
  echo "== $*"
  git ls-files -z "${patterns[@]}" | xargs -0 --no-run-if-empty "$@"
}

check '*.cpp' '*.hpp' '*.h' '*.cu' '*.cuh' '*.cl' -- clang-format-14 --dry-run --Werror
check '*.sh' .ci/run -- shellcheck
check '*.py' '*.pyi' -- $tools/bin/ruff format --check --no-cache
check '*.py' '*.pyi' -- $tools/bin/ruff check --no-cache
check '*.py' ':!python/tests' -- $tools/bin/mypy --strict --ignore-missing-imports --cache-dir build/mypy

echo "== the layers"
python3 scripts/check_layers.py

echo "== the docs' snippets"
python3 scripts/check_snippets.py

echo "== clang-tidy"
run-clang-tidy-14 -p build -quiet -j "$(nproc)" "^$PWD/(?!build/).*\.cpp$" > build/clang-tidy.log 2>&1 ||
  { grep -vE '^clang-tidy|warnings? generated' build/clang-tidy.log; exit 1; }
