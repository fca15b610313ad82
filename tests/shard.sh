#!/usr/bin/env bash
# usage: shard.sh COMMAND...
# Runs a doctest command with its test cases shuffled and cut into shards. Each core takes the next one.
set -uo pipefail

counted=$("$@" --count) || exit
[[ $counted =~ filters:\ ([1-9][0-9]*) ]] || { echo "no test case passes the filters" >&2 && exit 1; }
count=${BASH_REMATCH[1]}
cores=$(nproc)
wanted=$((cores + 16))
shards=$((wanted < count ? wanted : count))
logs=$(mktemp -d)
trap 'rm -r "$logs"' EXIT

for ((i = 0; i < shards; i++)); do
  ((i < cores)) || wait -n
  {
    "$@" --no-intro --order-by=rand --rand-seed=1 --first=$((count * i / shards + 1)) \
      --last=$((count * (i + 1) / shards)) && touch "$logs/$i.passed"
  } &> "$logs/$i" &
done
wait

status=0
for ((i = 0; i < shards; i++)); do
  cat "$logs/$i"
  [[ -e $logs/$i.passed ]] || status=1
done
exit $status
