# shellcheck shell=bash
# `./run faults`: plants each fault of tests/faults.txt in a copy of the checkout, and runs the
# quick tier on it. Sourced by ./run.

: "${root:?}"

faults_copy=$root/build/faults/checkout

# The copy keeps its build from call to call, and shares the tools.
copy_checkout() {
  local file
  mkdir -p "$faults_copy" "$root/.cache"
  ln -sfn "$root/.cache" "$faults_copy/.cache"
  while IFS= read -r -d '' file; do
    file=${file#"$root/"}
    cmp --silent "$root/$file" "$faults_copy/$file" ||
      (cd "$root" && cp --parents "$file" "$faults_copy")
  done < <(sources)
}

# is_caught NAME FILE TEXT REPLACEMENT
is_caught() {
  local log=$root/build/faults/$1.log source
  source=$(<"$root/$2")
  [[ $source == *"$3"* && ${source#*"$3"} != *"$3"* ]] || die "$2 does not hold \"$3\" once."
  printf '%s\n' "${source/"$3"/"$4"}" >"$faults_copy/$2"
  NO_COLOR=1 "$faults_copy/run" test --fail-fast cpp js browser >"$log" 2>&1 </dev/null || true
  cp "$root/$2" "$faults_copy/$2"
  ! grep -q '^run: ' "$log" || die "$1 did not get as far as the tests; see $log"
  grep -m 1 -E '^\[  FAILED  \]|^ FAIL ' "$log"
}

# run_faults [NAME...]
run_faults() {
  local list=$root/tests/faults.txt name file text replacement test missed=0
  for name in "$@"; do
    grep -q "^$name " "$list" || die "tests/faults.txt has no fault \"$name\"."
  done
  copy_checkout
  say "Testing without a fault first..."
  quietly "$faults_copy/run" test cpp js browser
  while read -r name file && read -r _ text && read -r _ replacement; do
    [[ $# == 0 || " $* " == *" $name "* ]] || continue
    test=$(is_caught "$name" "$file" "$text" "$replacement") || missed=1
    printf '%-28s %s\n' "$name" "${test:-MISSED}"
  done < <(grep -Ev '^(#|$)' "$list")
  return "$missed"
}
