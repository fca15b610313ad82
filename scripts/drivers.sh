#!/usr/bin/env bash
# usage: drivers.sh brief|quick|whole [DRIVER...]
# Runs the tests of build/ on other OpenCL drivers than the machine's own, by default on all of them.
#   brief       the kernel that holds every helper, and one plan of sorts and a top-k
#   quick       every kernel, with the CPU and the GPU tuning rows
#   whole       the whole suite, without the full sizes
#   rusticl     Mesa's Rusticl on llvmpipe, from Debian 13
#   intel       Intel's CPU runtime, from conda-forge
#   pocl        a current PoCL, from conda-forge
#   subgroups   Intel's runtime again, with sub-groups of each width from 8 to 64, and of the width that its compiler chooses
# A driver that is missing is installed in build-drivers/. That takes Debian 12 or later, and micromamba.
set -euo pipefail
cd "$(dirname "$0")/.."

case ${1:-} in
  brief) filters=('--test-case=layers: *') ;;
  quick)
    filters=('--test-case=operations: every kernel of*,oversize: a bucket that*,disk cache: a new context*')
    filters[0]+=',oversize: whole lanes*,regular sampling: keys that fill*,transform: three inputs*,transform: a choice*'
    ;;
  whole) filters=(--test-suite-exclude=large) ;;
  *) echo "usage: $0 brief|quick|whole [rusticl|intel|pocl|subgroups]..." >&2 && exit 2 ;;
esac
shift
(($# > 0)) || set -- rusticl intel pocl subgroups

tests=$PWD/build/tests/lanesort_tests
[[ -x $tests ]] || { echo "$tests is missing; cmake --build build makes it" >&2 && exit 1; }
for driver; do
  [[ $driver =~ ^(rusticl|intel|pocl|subgroups)$ ]] || { echo "there is no driver $driver" >&2 && exit 2; }
done

# Unpacks a package of Debian 13 and all that it depends on. apt keeps its state for this in the same folder.
unpack_from_debian() {
  local apt=$prefix/apt mirror archive
  # shellcheck disable=SC2016 # apt expands the field itself.
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' 'Identifier: Packages' | sed -n 1p)
  [[ -n $mirror ]] || { echo "apt knows no Debian mirror; has apt-get update run?" >&2 && exit 1; }
  mkdir -p "$apt"/{lists,archives}/partial "$apt/sources.list.d"
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror trixie main" > "$apt/sources.list"
  local options=(-qq -o "Dir::Etc::SourceList=$apt/sources.list" -o "Dir::Etc::SourceParts=$apt/sources.list.d"
    -o "Dir::State=$apt" -o Dir::State::status=/dev/null -o "Dir::Cache=$apt")
  apt-get "${options[@]}" update --error-on=any
  apt-get "${options[@]}" install --download-only --no-install-recommends "$1"
  for archive in "$apt"/archives/*.deb; do dpkg-deb --extract "$archive" "$prefix"; done
  ln -s usr/lib usr/lib64 "$prefix"
  rm -r "$apt"
}

create_from_conda_forge() {
  command -v micromamba > /dev/null || { echo "$1 needs micromamba, which is not on PATH" >&2 && exit 1; }
  micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$1"
}

# usage: install_once INSTALLER PACKAGE
# It starts afresh after an installation that was cut short, or that was of another version.
install_once() {
  [[ ! -e $prefix/installed-$2 ]] || return 0
  echo "Installing $2 in $prefix"
  rm -rf "$prefix"
  "$@"
  touch "$prefix/installed-$2"
}

failed=()
for driver; do
  echo "== $driver"
  prefix=$PWD/build-drivers/${driver/subgroups/intel}
  subgroups=("")
  # conda-forge's drivers need its C++ library, which is newer than the machine's.
  run=(env "OCL_ICD_VENDORS=$prefix/etc/OpenCL/vendors" "LD_LIBRARY_PATH=$prefix/lib" "$tests")
  case $driver in
    rusticl)
      install_once unpack_from_debian mesa-opencl-icd
      # Mesa needs Debian 13's C library, and reads its built-in functions from a fixed path, so it runs in a
      # chroot. llvmpipe compiles a kernel at each launch unless it finds it in the cache. Its last step,
      # LLVM's optimiser, is slow and serves no GPU, so that is turned off. Narrow vectors halve the rest.
      cp "$tests" "$prefix"
      mkdir -p "$prefix/tmp"
      run=(env OCL_ICD_VENDORS=/etc/OpenCL/vendors/rusticl.icd RUSTICL_ENABLE=llvmpipe MESA_SHADER_CACHE_DIR=/cache
        GALLIVM_PERF=nopt LP_NATIVE_VECTOR_WIDTH=128 chroot "$prefix" /lanesort_tests)
      ;;
    subgroups) subgroups=(khronos intel:8 khronos:16 intel:32 khronos:64) ;&
    intel) install_once create_from_conda_forge intel-opencl-rt=2026.2 ;;
    pocl) install_once create_from_conda_forge pocl-cpu=7.1 ;;
  esac
  for form in "${subgroups[@]}"; do
    # LANESORT_REQUIRE makes it a failure if the driver shows no device.
    env -u LANESORT_DEVICE LANESORT_REQUIRE=opencl "LANESORT_OPENCL_SUBGROUPS=$form" "LANESORT_CACHE_DIR=$prefix/programs" \
      POCL_WORK_GROUP_SPECIALIZATION=0 "POCL_CACHE_DIR=$prefix/cache" \
      tests/shard.sh "${run[@]}" --backend=opencl --duration "${filters[@]}" || failed+=("$driver${form:+ $form}")
  done
  echo "== $driver ended after $SECONDS s"
  SECONDS=0
done
((${#failed[@]} == 0)) || { echo "The tests failed on: ${failed[*]}" >&2 && exit 1; }
