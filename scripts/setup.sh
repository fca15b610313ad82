#!/usr/bin/env bash
# Installs those of lanesort's dependencies, and of the packages given, that Debian or Ubuntu still lacks.
# The CUDA Toolkit is optional, and is left to you.
set -euo pipefail

wanted=(g++ cmake make ninja-build libboost-dev ocl-icd-opencl-dev pocl-opencl-icd doctest-dev libcli11-dev nlohmann-json3-dev "$@")

if ! command -v dpkg-query > /dev/null; then
  echo "This is not Debian or Ubuntu, so nothing is installed. The build needs the likes of: ${wanted[*]}"
  exit 0
fi

missing=()
for package in "${wanted[@]}"; do
  [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2> /dev/null) == installed ]] || missing+=("$package")
done
((${#missing[@]} > 0)) || exit 0

echo "Installing with apt-get: ${missing[*]}"
as_root=(env DEBIAN_FRONTEND=noninteractive)
((EUID == 0)) || as_root=(sudo "${as_root[@]}")
"${as_root[@]}" apt-get update -qq

# Not every release has Oclgrind. Without it, CTest shows its test as skipped.
if [[ -z $(apt-cache pkgnames oclgrind) ]]; then
  mapfile -t missing < <(printf '%s\n' "${missing[@]}" | grep -vx oclgrind)
fi
"${as_root[@]}" apt-get install -qq --no-install-recommends "${missing[@]}"
