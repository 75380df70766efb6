#!/usr/bin/env bash
# Installs the Windows lab: Rust's other targets, Wine, and real Windows builds of the runtimes and hosts.
#
#   install.sh FOLDER
#   . FOLDER/env.sh
#   cargo test --target x86_64-pc-windows-gnu     runs under Wine
#   win node -v                                   any Windows program, in the shared prefix
#   winbox bash my-test.sh                        a throwaway drive C:, for the hosts
set -euo pipefail
HERE=$(dirname "$(realpath "$0")")
source "$HERE/../versions.sh"
source "$HERE/../steps.sh"
source "$HERE/targets.sh"
source "$HERE/wine.sh"
source "$HERE/programs.sh"
source "$HERE/text_tools.sh"

commands() {
  install -m 755 "$HERE/win" "$HERE/winbox" "$LAB/bin"
  install -D -m 644 -t "$LAB/mock_model" "$HERE"/../mock_model/*.py
  {
    echo "# Source this. Setting RUSTFLAGS overrides the flags below: then add --sysroot yourself."
    echo "export WINLAB=$LAB PATH=$LAB/bin:\$PATH"
    echo "export CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER=$LAB/bin/win"
    for target in X86_64_PC_WINDOWS_GNU X86_64_PC_WINDOWS_MSVC X86_64_UNKNOWN_LINUX_MUSL AARCH64_APPLE_DARWIN; do
      echo "export CARGO_TARGET_${target}_RUSTFLAGS=--sysroot=$LAB/sysroot"
      echo "export CARGO_TARGET_${target}_RUSTDOCFLAGS=--sysroot=$LAB/sysroot"
    done
  } >"$LAB/env.sh"
}

[[ $(rustc -V) == "rustc $RUST "* ]] || die "the Windows lab needs rustc $RUST, not $(rustc -V)"
open_lab "${1:?usage: install.sh FOLDER}"
C=$LAB/prefix/drive_c
RUSTLIB=$LAB/sysroot/lib/rustlib
mkdir -p "$LAB/boxes" "$RUSTLIB"

debian g++ gcc-mingw-w64-x86-64-win32 iproute2 make musl-tools patchelf python3
trap wait EXIT
step grep_and_sed "$GREP $SED" "$(cat "$HERE/binary-streams.c")" &
text_tools=$!
step rust_src "$RUST"
(
  recipe=$(declare -f build_std)
  step std_windows "$RUST" "$recipe"
  step std_musl "$RUST" "$recipe"
  step std_darwin "$RUST" "$recipe"
) &
targets=$!
step wine10 "$WINE"
step prefix
step small_programs "$(cat "$HERE"/{winpipe,spy,store-alias}.c)"
step runtimes "$NODE $PYTHON $PWSH"
step git_bash "$MSYS_BASH $MSYS_RUNTIME" "$(cat "$HERE/gitbash.c")"
step gawk "$GAWK"
step hosts "$CLAUDE $CODEX"
step pwsh_linux "$PWSH"
step commands "$(cat "$HERE"/{win,winbox} "$HERE"/../mock_model/*.py)"
wait $targets
step coreutils "$COREUTILS" "${GIT_TOOLS[*]}"
wait $text_tools
step git_tools "$(cat "$HERE"/{native-tool,utf8.manifest})"
rm -rf "$TMP"
