# shellcheck shell=bash
# The parts of `./run lint`. Sourced by ./run.

: "${root:?}" "${envs:?}"

# Tracked and new files that match the patterns, separated by NUL.
sources() {
  local file
  git -C "$root" ls-files -z --cached --others --exclude-standard -- "$@" |
    while IFS= read -r -d '' file; do
      [[ ! -e $root/$file ]] || printf '%s\0' "$root/$file"
    done
}

lint_format() {
  need_environment lint
  sources '*.h' '*.c' '*.cpp' | xargs -0 "$envs/lint/bin/clang-format" --dry-run --Werror
}

lint_shell() {
  need_environment lint
  sources run .ci/run '*.sh' |
    xargs -0 "$envs/lint/bin/shellcheck" --external-sources --source-path="$root"
}

lint_python() {
  local tools=$envs/python/bin files
  need_environment python
  mapfile -d '' files < <(sources '*.py')
  "$tools/ruff" format --check --quiet --no-cache "${files[@]}"
  "$tools/ruff" check --quiet --no-cache "${files[@]}"
  # PyTorch is too large to install for its types alone.
  "$tools/mypy" --strict --ignore-missing-imports --cache-dir "$root/.cache/mypy" "${files[@]}"
}

lint_js() {
  need_node_modules
  npm_in_js run lint
}

# What the compiler sees: each folder's unity file, and the sources that are in none of them.
translation_units() {
  local unity file
  mapfile -t unity < <(sed -n 's/^ *"file": "\(.*\/unity_.*\)",\?$/\1/p' \
    "$root/build/native/compile_commands.json")
  printf '%s\0' "${unity[@]}"
  sources '*.c' '*.cpp' | while IFS= read -r -d '' file; do
    grep -qF "\"$file\"" "${unity[@]}" || printf '%s\0' "$file"
  done
}

lint_tidy() {
  local builtins
  need_environment lint drivers
  # The compile commands, and the sources that are generated.
  build_native src/fragments.inc src/shipped_tuning.inc tests/manual/cpp_examples.cpp
  # clang-tidy's package lacks a compiler's own headers, such as stddef.h.
  builtins=$("$envs/native/bin/x86_64-conda-linux-gnu-g++" -print-file-name=include)
  translation_units | xargs -0 -n 1 -P "$(nproc)" "$envs/lint/bin/clang-tidy" \
    -p "$root/build/native" --quiet --config-file="$root/.clang-tidy" \
    --extra-arg="-idirafter$envs/drivers/include" \
    --extra-arg="-idirafter$envs/drivers/include/libdrm" --extra-arg="-idirafter$builtins" \
    --extra-arg="-idirafter$builtins-fixed" --extra-arg=-fno-caret-diagnostics
}
