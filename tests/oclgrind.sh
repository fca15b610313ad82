#!/usr/bin/env bash
# usage: oclgrind.sh COMMAND...
# Runs a command on Oclgrind, as the smallest device that lanesort accepts. Oclgrind exits 0 whatever it finds,
# so this fails if it logged anything.
set -uo pipefail

if ! command -v oclgrind > /dev/null; then
  echo "Oclgrind is not installed" >&2
  [[ ${LANESORT_REQUIRE:-} == *oclgrind* ]] && exit 1
  exit 77
fi

log=$(mktemp)
trap 'rm "$log"' EXIT
env -u LANESORT_DEVICE LANESORT_CACHE_DIR= oclgrind --data-races --build-options -fno-inline --max-wgsize 64 \
  --local-mem-size 16384 --num-threads 1 --max-errors 20 --log "$log" "$@"
status=$?
cat "$log"
[[ -s $log ]] && exit 1
exit $status
