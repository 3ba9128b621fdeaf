# shellcheck shell=bash
# `./run check`: the packages as their users take them, and the tests under the sanitizers.
# Sourced by ./run.

: "${root:?}" "${envs:?}"

# outside COMMAND... runs it on lavapipe in a new folder, whose name has a space.
outside() (
  folder=$(mktemp -d --tmpdir "wgemm check.XXXXXX")
  trap 'rm -rf "$folder"' EXIT
  cd "$folder" || exit
  force_lavapipe
  "$@"
)

# build_project FOLDER OPTION... builds in FOLDER/build, with the system's CMake and compiler.
build_project() {
  type cmake make c++ >/dev/null || die "this check needs the system's cmake, make and c++."
  quietly cmake -S "$1" -B "$1/build" -DCMAKE_CXX_COMPILER=c++ "${@:2}"
  quietly cmake --build "$1/build" --parallel "$(nproc)"
}

# expect_output PATTERN COMMAND...
expect_output() {
  local output
  output=$("${@:2}") || die "this failed: ${*:2}"
  [[ $output =~ $1 ]] || die "${*:2} printed \"$output\"; expected /$1/"
  say "passed: $2"
}

# expect_only_public_exports LIBRARY HEADER... holds its symbols against what the headers declare.
expect_only_public_exports() {
  local exported declared
  exported=$(nm --dynamic --demangle --defined-only --just-symbols "$1" |
    sed -E 's/^.* for wgemm::/wgemm::/; s/operator .*//; s/[[(].*//; s/^wgemm:://' | tr -s : '\n')
  declared=$(sed 's|//.*||' "${@:2}" | grep -oE '\w+(\(| \{| :)' | tr -d '({ :')
  if grep -vxF -e "$declared" -e '' <<<"$exported"; then die "$1 exports those private names"; fi
  if grep '^wgemm[A-Z]' <<<"$declared" | grep -vxF "$exported"; then die "$1 lacks those"; fi
}

# block_in PAGE LANGUAGE WORDS prints the manual's first block in that language that has the words.
block_in() {
  awk -v fence='```'"$2" -v words="$3" '
    inside && $0 == "```" { inside = 0; if (index(block, words)) { found = 1; exit } }
    inside { block = block $0 "\n" }
    $0 == fence { inside = 1; block = "" }
    END { if (found) printf "%s", block; exit !found }' "$root/docs/$1" ||
    die "docs/$1 has no $2 block with \"$3\""
}

# The manual's commands that take the install tree, run as they are written.
use_manual() (
  mkdir -p manual/{dist,examples}
  cd manual || exit
  cp -R "$root/examples/quickstart" examples
  # The tree has just been made, so a copy of it stands in for making it again.
  printf '#!/usr/bin/env bash\n[[ $* == "package cmake" ]] && cp -RT %q dist/cmake\n' \
    "$root/dist/cmake" >run
  chmod +x run

  block_in packaging.md sh examples/quickstart >quickstart.sh
  expect_output $'\n58 64\n139 154$' bash -e quickstart.sh
  block_in c.md c main >first.c
  block_in c.md sh first.c >first.sh
  quietly bash -e first.sh
  expect_output '^4 5 10 11$' ./first
)

use_pkg_config() {
  local flags
  # pkg-config escapes the space in the folder's name, and `read` takes the escape.
  # shellcheck disable=SC2162
  read -a flags < <(PKG_CONFIG_PATH=$PWD/wgemm/lib/pkgconfig pkg-config --cflags --libs wgemm)
  quietly cc -std=c11 -pedantic-errors c/layer.c "${flags[@]}" -o layer
  expect_output 'libwgemm\.so\.[0-9]' readelf --dynamic layer
  LD_LIBRARY_PATH=$PWD/wgemm/lib:$LD_LIBRARY_PATH expect_output $'^6 0\n15 2$' ./layer
}

use_install() {
  cp -R "$root/dist/cmake" wgemm
  cp -R "$root"/examples/{c,quickstart} "$root"/tests/package/{planner,shared} .
  if grep -rlF --exclude='*.a' "$root/" wgemm; then die "those files name the checkout"; fi
  expect_output "Speed-up over naive" wgemm/bin/wgemm demo --size 32

  build_project quickstart -DCMAKE_PREFIX_PATH="$PWD/wgemm"
  expect_output $'\n58 64\n139 154$' quickstart/build/quickstart

  expect_only_public_exports wgemm/lib/libwgemm.so wgemm/include/wgemm/*.h
  use_pkg_config
  build_project c -DCMAKE_PREFIX_PATH="$PWD/wgemm"
  expect_output $'^6 0\n15 2$' c/build/layer
  expect_output '4.0, 5.0, 10.0, 11.0' "$envs/python/bin/python3" c/matmul.py wgemm/lib/libwgemm.so

  build_project shared -DCMAKE_PREFIX_PATH="$PWD/wgemm"
  expect_output ^144$ shared/build/host

  build_project planner -DCMAKE_PREFIX_PATH="$PWD/wgemm"
  rm wgemm/lib/libwgpu_native.so
  expect_output ^tiled planner/build/planner
}

# Commits the working tree as it stands to a new repository, wgemm.git.
snapshot_checkout() {
  local git=(git --git-dir=wgemm.git --work-tree="$root" -c user.name=wgemm -c user.email=)
  quietly git init --bare --initial-branch=main wgemm.git
  quietly "${git[@]}" add --all
  quietly "${git[@]}" -c commit.gpgsign=false commit --message=Snapshot
}

use_git_url() {
  block_in packaging.md cmake FetchContent >manual.cmake
  if grep -vxFf "$root/tests/package/engine/CMakeLists.txt" manual.cmake; then
    die "the engine that is built here lacks those lines of docs/packaging.md"
  fi
  snapshot_checkout
  # Under another name, so that the program runs only if it was linked to the engine's own target.
  mkdir -p webgpu/include/webgpu
  cp "$envs/native/lib/libwgpu_native.so" webgpu/libengine_webgpu.so
  cp "$envs/native"/include/{webgpu,wgpu}.h webgpu/include/webgpu
  cp -R "$root/tests/package/engine" .
  build_project engine -DWGEMM_URL="file://$PWD/wgemm.git" -DWEBGPU_DIR="$PWD/webgpu" \
    -Dfmt_ROOT="$envs/native" -Dnlohmann_json_ROOT="$envs/native"
  expect_output libengine_webgpu ldd engine/build/engine
  expect_output '^$' engine/build/engine
  expect_output ^144$ engine/build/shared/host
}

check_install() {
  type cc nm pkg-config >/dev/null || die "this check needs the system's cc, nm and pkg-config."
  need_environment python
  package_cmake
  outside use_install
  outside use_manual
}

check_embed() {
  need_environment native
  outside use_git_url
}

check_sanitize() {
  local names name
  read -ra names <<<"$(fuzzers)"
  build_sanitized wgemm_core_tests "${names[@]/#/fuzz_}"
  (cd "$root" && build/sanitize/tests/wgemm_core_tests --gtest_brief=1)
  # Only the seeds, which is enough to keep the fuzzers working.
  for name in "${names[@]}"; do fuzz "$name" -runs=0; done
}

run_check() {
  # It follows Debian's unstable suite and takes minutes, so it runs only when it is named.
  if [[ ${1:-} == vendors ]]; then
    check_vendors "${@:2}"
  else
    run_parts check "install embed npm sanitize windows" "$@"
  fi
}
