# shellcheck shell=bash
# `./run check vendors`: sets up Mesa's drivers for GPUs that the machine lacks, and runs
# tests/vendors on them. Sourced by ./run.

: "${root:?}" "${envs:?}"

vendors=$root/.cache/vendors

# apt on Debian's unstable suite, as if nothing were installed. It needs no root.
unstable_apt() {
  local apt=$vendors/apt
  apt-get -o "Dir::Etc::SourceList=$apt/sources.list" -o "Dir::Etc::SourceParts=$apt/empty" \
    -o "Dir::State::Lists=$apt/lists" -o "Dir::State::Status=$apt/status" -o "Dir::Cache=$apt" \
    -o Debug::NoLocking=true -o "APT::Sandbox::User=$(id -un)" "$@"
}

# unpack_unstable ARCHITECTURE PACKAGE... makes a root folder of the packages and all they need.
unpack_unstable() {
  local archive
  quietly unstable_apt -o "APT::Architecture=$1" -o "APT::Architectures::=$1" \
    install --yes --download-only --no-install-recommends "${@:2}"
  for archive in "$vendors"/apt/archives/*.deb; do
    dpkg-deb --extract "$archive" "$vendors/$1"
    rm "$archive"
  done
  ln -sfn usr/lib "$vendors/$1/lib"
}

# No stable release of Debian has drivers this new, or Mesa's stand-ins for the kernel's drivers.
unpack_mesa() {
  local mirror keyring=/usr/share/keyrings/debian-archive-keyring.gpg
  [[ ! -e $vendors/mesa-version ]] || return 0
  grep -qsx ID=debian /etc/os-release || die "check vendors needs Debian, whose Mesa it unpacks."
  # shellcheck disable=SC2016 # apt expands it.
  mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep '/debian/$') ||
    die "apt's sources name no mirror of Debian."
  say "Unpacking Mesa from Debian unstable into .cache/vendors (once)..."
  rm -rf "$vendors"
  mkdir -p "$vendors"/apt/{empty,lists/partial,archives/partial}
  touch "$vendors/apt/status"
  echo "deb [arch=amd64,arm64 signed-by=$keyring] ${mirror%%$'\n'*} unstable main" \
    >"$vendors/apt/sources.list"
  quietly unstable_apt update
  unpack_unstable amd64 mesa-vulkan-drivers mesa-drm-shim qemu-user
  # Debian builds Mali's driver only for Arm.
  unpack_unstable arm64 mesa-vulkan-drivers mesa-drm-shim nodejs
  rm -rf "$vendors/apt"
  zcat "$vendors/amd64/usr/share/doc/mesa-vulkan-drivers/changelog.Debian.gz" |
    sed -n '1s/.*(\(.*\)-.*).*/\1/p' >"$vendors/mesa-version"
}

# build_driver_part COMPILER NAME LIBRARY
build_driver_part() {
  local source=$root/tests/vendors/drivers/$2.cpp
  [[ $source -nt $3 ]] || return 0
  mkdir -p "$(dirname "$3")"
  quietly "$1" -std=c++20 -O1 -Wall -Wextra -Werror -shared -fPIC \
    -isystem "$envs/drivers/include" -isystem "$envs/drivers/include/libdrm" "$source" -o "$3" -ldl
}

# build_layer COMPILER ARCHITECTURE
build_layer() {
  build_driver_part "$1" statistics_layer "$vendors/$2/layer/libstatistics_layer.so"
  cp "$root/tests/vendors/drivers/statistics_layer.json" "$vendors/$2/layer"
}

build_driver_parts() {
  local compiler=$envs/native/bin/x86_64-conda-linux-gnu-g++
  build_layer "$compiler" amd64
  build_layer "$envs/arm64/bin/aarch64-conda-linux-gnu-g++" arm64
  build_driver_part "$compiler" intel_shim \
    "$vendors/amd64/usr/lib/x86_64-linux-gnu/libintel_noop_drm_shim.so"
}

check_vendors() {
  need_environment native drivers arm64
  exclusively vendors unpack_mesa
  exclusively vendors build_driver_parts
  build_native wgemm_cli
  need_node_modules
  quietly npm_in_js run build:vendors
  with_js_tools exclusively vendors node "$root/js/build/vendors/main.mjs" "$@"
}
