# shellcheck shell=bash
# Messages, and the conda-forge environments that hold every tool. Sourced by ./run.

envs=${root:?}/.cache/env

# Standard output belongs to the command that is run.
say() {
  printf '%s\n' "$*" >&2
}

die() {
  say "run: $*"
  exit 1
}

# Shows the command's output only if it fails.
quietly() {
  local output
  if ! output=$("$@" 2>&1 </dev/null); then
    say "$output"
    die "this failed: $*"
  fi
}

# exclusively NAME COMMAND... keeps two calls of ./run from writing to one folder at once.
exclusively() {
  mkdir -p "$root/.cache"
  {
    flock 9
    "${@:2}"
  } 9>"$root/.cache/$1.lock"
}

find_installer() {
  local tool
  # Their shell hooks define functions, which a script does not see, and set these variables.
  for tool in micromamba "${MAMBA_EXE:-}" mamba conda "${CONDA_EXE:-}"; do
    command -v "$tool" && return
  done
  die "install micromamba, mamba or conda first; ./run takes all else from conda-forge with it."
}

# Prints NAME=VERSION for each package that an environment must hold.
pins_of() {
  local file=$root/environment-$1.yml
  [[ $1 != native ]] || file=$root/environment.yml
  sed -n 's/^ *- *\([^ =]*=[^ ]*\).*/\1/p' "$file"
}

is_installed() {
  local pin records
  for pin in $(pins_of "$1"); do
    records=("$envs/$1/conda-meta/${pin/=/-}"-*.json)
    [[ -e ${records[0]} ]] || return 1
  done
  [[ ! -e $envs/$1.incomplete ]]
}

install_environment() {
  local installer pins cache
  is_installed "$1" && return
  [[ $(uname -sm) == "Linux x86_64" ]] || die "this script is for Linux on x86-64; use CMake directly."
  installer=$(find_installer)
  mapfile -t pins < <(pins_of "$1")

  say "Installing the $1 tools into .cache/env/$1 (once)..."
  mkdir -p "$envs"
  touch "$envs/$1.incomplete"
  rm -rf "${envs:?}/$1"
  # The tools record their path, and .cache may be a link from a copy that will be deleted.
  cache=$(readlink -f "$root/.cache")
  CONDA_PKGS_DIRS=${CONDA_PKGS_DIRS:-$cache/packages} CONDA_REGISTER_ENVS=false \
    MAMBA_REGISTER_ENVS=false \
    quietly "$installer" create --yes --quiet --prefix "$cache/env/$1" \
    --override-channels --channel conda-forge "${pins[@]}"
  rm "$envs/$1.incomplete"
}

need_environment() {
  local name
  for name in "$@"; do
    is_installed "$name" || exclusively environment install_environment "$name"
  done
}
