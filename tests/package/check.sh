#!/usr/bin/env bash
# usage: check.sh install|archive|own_cub|exports BUILD_DIRECTORY
# Checks what a build hands to its users, in a folder outside the checkout.
set -euo pipefail
build=$2
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

consume() { "$(dirname "$0")/consume.sh" "$work/consumer" -DCMAKE_PREFIX_PATH="$work/prefix" "$@"; }

case $1 in
  install)
    cmake --install "$build" --prefix "$work/prefix"
    consume
    ;;
  own_cub)
    cmake --install "$build" --prefix "$work/prefix"
    consume -DOWN_CUB=ON
    ;;
  archive)
    cpack --config "$build/CPackConfig.cmake" -B "$work"
    mkdir "$work/prefix"
    tar -xf "$work"/lanesort-*.tar.gz -C "$work/prefix" --strip-components=1
    consume
    ;;
  exports)
    # A public name, or a function in `detail` that a public header mentions.
    nm --dynamic --defined-only --demangle "$build/liblanesort.so" | cut -d ' ' -f 3- > "$work/symbols"
    grep -q '^lanesort::sort(' "$work/symbols"
    if grep -vE '^((typeinfo|typeinfo name|vtable) for )?lanesort::' "$work/symbols"; then exit 1; fi
    grep -oP '^lanesort::detail::\K\w+' "$work/symbols" | while read -r name; do
      grep -rqw "$name" "$(dirname "$0")/../../include" || { echo "no header needs detail::$name" && exit 1; }
    done
    ;;
  *) echo "there is no check $1" >&2 && exit 2 ;;
esac
