# shellcheck shell=bash
# `./run fuzz`. Sourced by ./run.

: "${root:?}" "${envs:?}"

fuzzers() {
  basename --suffix=_fuzzer.cpp "$root"/tests/fuzz/*_fuzzer.cpp | paste -sd ' '
}

build_sanitized() {
  need_environment native clang
  exclusively sanitize build sanitize "$@"
  export ASAN_SYMBOLIZER_PATH=$envs/clang/bin/llvm-symbolizer UBSAN_OPTIONS=print_stacktrace=1
}

# fuzz NAME OPTION... keeps the inputs that it learns from for its next run.
fuzz() {
  local folder=$root/build/fuzz/$1 seeds=$root/tests/fuzz/seeds/$1 corpora
  mkdir -p "$folder/corpus"
  corpora=("$folder/corpus")
  [[ ! -d $seeds ]] || corpora+=("$seeds")
  if ! "$root/build/sanitize/tests/fuzz/fuzz_$1" -artifact_prefix="$folder/" -max_len=1024 \
    -len_control=0 -timeout=60 -close_fd_mask=3 -print_funcs=0 "${@:2}" "${corpora[@]}" 2>"$folder/log"; then
    grep -v '^#[0-9]' "$folder/log" | tail -n 60 >&2
    die "the $1 fuzzer found a fault; build/sanitize/tests/fuzz/fuzz_$1 FILE repeats it"
  fi
  say "$1: $(tail -n 1 "$folder/log"), and no fault"
}

run_fuzz() {
  local seconds=600 names name
  if [[ ${1:-} == --seconds ]]; then
    [[ ${2:-} =~ ^[1-9][0-9]*$ ]] || die "--seconds is \"${2:-}\"; expected a whole number from 1 up"
    seconds=$2
    shift 2
  fi
  read -ra names <<<"${*:-$(fuzzers)}"
  for name in "${names[@]}"; do
    [[ " $(fuzzers) " == *" $name "* ]] || die "\"$name\" is no fuzzer; expected one of: $(fuzzers)"
  done
  build_sanitized "${names[@]/#/fuzz_}"
  for name in "${names[@]}"; do
    say "Fuzzing $name for $seconds seconds; its log is build/fuzz/$name/log."
    fuzz "$name" -max_total_time="$seconds"
  done
}
