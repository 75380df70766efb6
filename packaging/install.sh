#!/bin/sh
# Installs hookwright into ~/.local/bin, or into $HOOKWRIGHT_BIN_DIR.
#
#   sh install.sh [RELEASE]    RELEASE: the address or the folder of a release's files
set -eu

fail() {
  echo "hookwright was not installed: $*" >&2
  exit 1
}

fetch() {
  case $release in
  https://* | http://*) curl -fsSL "$release/$1" -o "$work/$1" || wget -q "$release/$1" -O "$work/$1" ;;
  *) cp "$release/$1" "$work" ;;
  esac || fail "cannot get $release/$1"
}

release=${1:-@RELEASE@}
[ -n "$release" ] || release=$(dirname "$0")
case $(uname -sm) in
"Linux x86_64") platform=linux-x64 ;;
"Linux aarch64" | "Linux arm64") platform=linux-arm64 ;;
"Darwin x86_64") platform=macos-x64 ;;
"Darwin arm64") platform=macos-arm64 ;;
*) fail "there is no build for $(uname -sm). On Windows, use install.ps1" ;;
esac
archive=hookwright-$platform.tar.gz
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
fetch "$archive"
fetch SHA256SUMS
sum=$(cd "$work" && { sha256sum "$archive" 2>/dev/null || shasum -a 256 "$archive"; }) || fail "cannot compute a checksum"
grep -qxF "$sum" "$work/SHA256SUMS" || fail "$archive does not match its checksum"

folder=${HOOKWRIGHT_BIN_DIR:-$HOME/.local/bin}
tar -xzf "$work/$archive" -C "$work"
mkdir -p "$folder"
cp "$work/hookwright" "$folder/.hookwright-new"
mv -f "$folder/.hookwright-new" "$folder/hookwright"
echo "hookwright is in $folder. To repair your hooks and keep them repaired, run:"
echo "  \"$folder/hookwright\" install"
