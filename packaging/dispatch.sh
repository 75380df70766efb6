#!/bin/sh
# Starts this machine's build of the program of the same name. On Windows, hosts take the .exe themselves.
# shellcheck disable=SC3028 # Gemini CLI's bash sources a copy, so that one line suits PowerShell too.
self=${BASH_SOURCE:-$0}
self=${self%.exe.sh}
if [ "${OS:-}" = Windows_NT ]; then machine=Windows; else machine=$(uname -sm); fi
case $machine in
"Linux x86_64") program=$self-linux-x64 ;;
"Linux aarch64" | "Linux arm64") program=$self-linux-arm64 ;;
"Darwin x86_64") program=$self-macos-x64 ;;
"Darwin arm64") program=$self-macos-arm64 ;;
Windows | MINGW* | MSYS* | CYGWIN*) program=$self.exe ;;
*) program= ;;
esac
# A checkout that was committed on Windows, or an archive, may have lost the exec bit.
if [ -f "$program" ] && { [ -x "$program" ] || chmod +x "$program"; }; then
  exec "$program" "$@"
fi
message='"hookwright: a hook did not run, because its plugin has no launcher for this kind of machine."'
progress=
# Copilot CLI shows a line of progress, and no systemMessage.
[ -z "${COPILOT_CLI:-}" ] || progress='"type": "progress", "message": '"$message, "
echo "{$progress\"systemMessage\": $message}"
