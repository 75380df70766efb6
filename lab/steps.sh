# shellcheck shell=bash
# Installation steps that run once, and again only when their text or inputs change.

# open_lab FOLDER: sets LAB and TMP, and holds the folder's lock until the script ends.
open_lab() {
  mkdir -p "$1"
  LAB=$(cd "$1" && pwd -P)
  TMP=$LAB/tmp
  [[ $LAB =~ ^[A-Za-z0-9_./+-]+$ ]] || die "the lab needs a plain path without spaces, not $LAB"
  exec 9>"$LAB/lock"
  flock 9
  mkdir -p "$LAB"/{bin,done,logs} "$TMP"
}

die() {
  echo "lab: $*" >&2
  exit 1
}

# step FUNCTION [INPUT...]: runs FUNCTION in $TMP, with its output in a log.
step() {
  local key status started=$SECONDS log=$LAB/logs/$1
  key=$({ declare -f "$1" && echo "$LAB $*"; } | sha256sum)
  [[ $(cat "$LAB/done/$1" 2>/dev/null) != "$key" ]] || return 0
  rm -f "$LAB/done/$1"
  # Not `( ... ) || die`: bash ignores `set -e` on the left of `||`.
  set +e
  (
    set -e
    cd "$TMP"
    "$1"
  ) >"$log" 2>&1 </dev/null 9>&-
  status=$?
  set -e
  if ((status != 0)); then
    tail -n 30 "$log" >&2
    die "step $1 failed, see $log"
  fi
  echo "$key" >"$LAB/done/$1"
  echo "$1: $((SECONDS - started)) s"
}

# debian PACKAGE...: installs those that are missing.
debian() {
  local package missing=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "installing ${missing[*]}"
  apt-get -qq -o Acquire::Retries=5 update
  DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600 install -y --no-install-recommends \
    "${missing[@]}" >/dev/null
}

# unpack_from_trixie FOLDER PACKAGE...: unpacks packages of Debian 13. The system's apt sources are not touched.
unpack_from_trixie() {
  local apt=$TMP/apt mirror file
  local private=(-o Dir::Etc::SourceList="$apt/sources.list" -o Dir::Etc::SourceParts=/dev/null
    -o Dir::State::Lists="$apt/lists" -o Dir::State::status="$apt/status" -o Dir::Cache="$apt/cache")
  rm -rf "$apt" "$1"
  mkdir -p "$apt"/{lists/partial,cache/archives/partial,debs}
  : >"$apt/status"
  # shellcheck disable=SC2016 # apt's own placeholder
  mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' 'Release: bookworm' | sed -n 1p)
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg target=Packages] $mirror trixie main" \
    >"$apt/sources.list"
  cd "$apt/debs" || return
  apt-get "${private[@]}" -o Acquire::Retries=5 update
  apt-get "${private[@]}" download "${@:2}"
  for file in *.deb; do dpkg-deb -x "$file" "$1"; done
}

# conda FOLDER PLATFORM ARG...: a fresh conda-forge environment.
conda() {
  rm -rf "$1"
  CONDA_OVERRIDE_WIN=10 micromamba create -q -y -r "$TMP/mamba" -p "$1" -c conda-forge --platform "$2" "${@:3}"
}

# unpack_npm PACKAGE FOLDER [TAR OPTION...]: the package's own files, with no dependency and no install script.
unpack_npm() {
  rm -rf "$2"
  mkdir -p "$2"
  tar xzf "$(npm pack --silent --cache "$TMP/npm" "$1")" -C "$2" "${@:3}"
}

# place FROM TO: moves FROM, replacing TO.
place() {
  rm -rf "$2"
  mkdir -p "$(dirname "$2")"
  mv "$1" "$2"
}
