# shellcheck shell=bash disable=SC2153
# Steps that install Wine and make the prefix that every drive C: is copied from.

# Debian 13's Wine 10 and its glibc, unpacked into the lab.
wine10() {
  local root=$LAB/wine file
  local libraries=$root/usr/lib/x86_64-linux-gnu server=$root/usr/lib/wine/wineserver64
  local zlib=$root/usr/x86_64-w64-mingw32/lib/zlib1.dll
  # The last three float with Debian's point releases, which drop older builds.
  unpack_from_trixie "$root" wine64="$WINE" libwine="$WINE" libc6/trixie libunwind8/trixie libz-mingw-w64/trixie

  # Unlocking a range that is not locked must give STATUS_RANGE_NOT_LOCKED, not a lock conflict.
  # Without this Rust's File::unlock fails with error 33 and codex.exe does not start a session.
  "$HERE/patch_once.py" "$server" 540000c04885c0740ac78050010000540000c0c3 7e0000c04885c0740ac780500100007e0000c0c3
  # A pipe's WriteQuotaAvailable is always 0 in Wine; report OutboundQuota. Without this bash hangs at random.
  "$HERE/patch_once.py" "$server" 418b4654c7461c00000000 418b465489461c0f1f4000

  for file in "$root/usr/lib/wine/wine64" "$server"; do
    patchelf --set-interpreter "$libraries/ld-linux-x86-64.so.2" --force-rpath --set-rpath "$libraries" "$file"
  done
  ln -sf wineserver64 "$root/usr/lib/wine/wineserver"
  ln -s . "$root/usr/share/wine/wine" # where a relocated wineserver looks for nls/
  # Marks zlib as built in, as libwine's postinst does.
  { head -c 64 "$zlib" && printf 'Wine builtin DLL' && head -c 16 /dev/zero && tail -c +97 "$zlib"; } \
    >"$libraries/wine/x86_64-windows/zlib1.dll"
  rm -f "$LAB/done/prefix"
}

prefix() {
  local wine=$LAB/wine/usr/lib/wine
  export WINEPREFIX=$LAB/prefix HOME=$LAB/home USER=dev WINEDEBUG=-all
  export WINEDLLOVERRIDES='mscoree=;mshtml=;winemenubuilder.exe='
  unset TMPDIR
  if [[ -d $WINEPREFIX ]]; then
    "$wine/wineserver" -k || true
    "$wine/wineserver" -w
  fi
  rm -rf "$WINEPREFIX"
  mkdir -p "$HOME"
  unshare --net "$wine/wine64" wineboot -i
  "$wine/wineserver" -w
  # Wine's powershell.exe runs nothing and exits 0, so a hook would seem to pass.
  rm -rf "$C"/windows/{system32,syswow64}/WindowsPowerShell
  rm -f "$WINEPREFIX"/dosdevices/com*
  hardlink -c -q -s 20k "$LAB/wine/usr/lib/x86_64-linux-gnu/wine" "$C/windows" # saves 700 MB
  mkdir -p "$C/proj"
  rm -f "$LAB"/done/{small_programs,runtimes,git_bash}
}
