# shellcheck shell=bash
# Finds or fetches the browsers that the tests drive. Sourced by ./run.

browsers=${root:?}/.cache/browsers

# With lists and downloads of its own, apt needs no root and changes nothing on the machine.
private_apt() {
  apt-get -o "Dir::State::Lists=$browsers/apt/lists" -o "Dir::Cache=$browsers/apt" \
    -o Debug::NoLocking=true -o "APT::Sandbox::User=$(id -un)" "$@"
}

# write_launcher NAME starts the unpacked browser with the libraries and fonts that came with it.
write_launcher() {
  cat >"$browsers/$1/launch" <<END
#!/bin/sh
here=\$(dirname "\$0")
libraries=\$here/usr/lib/x86_64-linux-gnu
export LD_LIBRARY_PATH="\${LD_LIBRARY_PATH:+\$LD_LIBRARY_PATH:}\$libraries:\$libraries/pulseaudio:\$here/lib/x86_64-linux-gnu"
export FONTCONFIG_FILE="\$here/fonts.conf" XDG_CACHE_HOME="\$here/cache"
exec "\$here/usr/lib/$1/$1" "\$@"
END
  cat >"$browsers/$1/fonts.conf" <<'END'
<fontconfig>
  <dir>/usr/share/fonts</dir>
  <dir prefix="relative">usr/share/fonts</dir>
  <cachedir prefix="xdg">fontconfig</cachedir>
  <alias><family>sans-serif</family><prefer><family>DejaVu Sans</family></prefer></alias>
  <alias><family>monospace</family><prefer><family>DejaVu Sans Mono</family></prefer></alias>
</fontconfig>
END
  chmod +x "$browsers/$1/launch"
}

# unpack_browser PACKAGE fetches Debian's package, and whatever it needs that the machine lacks.
unpack_browser() {
  local archive data=()
  [[ $1 != chromium ]] || data=(chromium-common)
  [[ ! -x $browsers/$1/launch ]] || return 0
  say "Unpacking Debian's $1 into .cache/browsers (once)..."
  rm -rf "${browsers:?}/$1" "$browsers/apt"
  mkdir -p "$browsers"/apt/{lists,archives}/partial
  quietly private_apt update
  # The browser looks for its data beside itself, so that is fetched even if the machine has it.
  quietly private_apt install --yes --download-only --no-install-recommends --reinstall \
    "$1" fonts-dejavu-core "${data[@]}"
  for archive in "$browsers"/apt/archives/*.deb; do
    dpkg-deb --extract "$archive" "$browsers/$1"
  done
  rm -rf "$browsers/apt"
  write_launcher "$1"
}

# need_browser VARIABLE PACKAGE [OTHER NAME...] sets the variable to the program, if it is not set.
need_browser() {
  local name
  [[ -z ${!1:-} ]] || return 0
  for name in "${@:2}"; do
    if command -v "$name" >/dev/null; then
      export "$1=$(command -v "$name")"
      return
    fi
  done
  grep -qsx ID=debian /etc/os-release || die "install $2, or set $1 to its program."
  exclusively browsers unpack_browser "$2"
  export "$1=$browsers/$2/launch"
}

need_chromium() {
  need_browser WGEMM_CHROMIUM chromium chromium-browser google-chrome
}

need_browsers() {
  need_chromium
  need_browser WGEMM_FIREFOX firefox-esr firefox
}
