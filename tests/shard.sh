#!/usr/bin/env bash
# usage: shard.sh COMMAND...
# Runs a doctest command with its test cases shuffled and dealt out over one process a core.
set -uo pipefail

counted=$("$@" --count) || exit
[[ $counted =~ filters:\ ([1-9][0-9]*) ]] || { echo "no test case passes the filters" >&2 && exit 1; }
count=${BASH_REMATCH[1]}
shards=$(($(nproc) < count ? $(nproc) : count))
logs=$(mktemp -d)
trap 'rm -r "$logs"' EXIT

processes=()
for ((i = 0; i < shards; i++)); do
  "$@" --no-intro --order-by=rand --rand-seed=1 \
    --first=$((count * i / shards + 1)) --last=$((count * (i + 1) / shards)) &> "$logs/$i" &
  processes+=($!)
done

status=0
for i in "${!processes[@]}"; do
  wait "${processes[i]}" || status=1
  cat "$logs/$i"
done
exit $status
