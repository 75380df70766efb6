# shellcheck shell=bash
# Steps that put Windows programs on drive C:.

# compile NAME EXE
compile() {
  x86_64-w64-mingw32-gcc -O2 -s -municode -Wall -Werror "$HERE/$1.c" -lntdll -o "$1.exe"
  mv "$1.exe" "$2" # The old file is a hard link in every running box.
}

small_programs() {
  compile winpipe "$C/windows/winpipe.exe"
  compile spy "$C/windows/spy.exe"
  compile store-alias "$LAB/store-alias.exe"
}

runtimes() {
  conda "$TMP/node" win-64 --no-deps nodejs="$NODE"
  place node "$C/Program Files/nodejs"
  conda "$TMP/pwsh" win-64 --no-deps powershell="$PWSH"
  place pwsh/powershell "$C/Program Files/PowerShell/7"
  conda "$TMP/python" win-64 --no-deps python="$PYTHON" bzip2=1.0.8 libexpat=2.8.1 libffi=3.7.0 liblzma=5.8.3 \
    libsqlite=3.53.4 libzlib=1.3.2 openssl=3.6.4 vc14_runtime=14.51.36247
  find python -name '*.pdb' -delete
  place python "$C/Python312"
}

# MSYS2's bash, whose runtime Git for Windows forks, where Git Bash would be. There is no git.exe.
git_bash() {
  local git="$C/Program Files/Git"
  local runtime=$git/usr/bin/msys-2.0.dll
  conda "$TMP/bash" win-64 --no-deps m2-bash="$MSYS_BASH" m2-msys2-runtime="$MSYS_RUNTIME"
  rm -rf "$git"
  mkdir -p "$git"/{bin,etc,tmp}
  mv bash/Library/usr "$git/usr"
  printf 'none / cygdrive binary,posix=0,noacl,user 0 0\nnone /tmp usertemp binary,posix=0,noacl 0 0\n' >"$git/etc/fstab"
  printf 'passwd: files\ngroup: files\n' >"$git/etc/nsswitch.conf" # no domain look-ups
  # A forked child reserves its stack PAGE_NOACCESS, which Wine cannot grow ("Bad address"): use PAGE_READWRITE.
  "$HERE/patch_once.py" "$runtime" 488b897801000041b90100000041b800200000 488b897801000041b90400000041b800200000
  # Empty the harmless "Cygwin WARNING: Couldn't compute FAST_CWD", which would end up in hooks' stderr.
  "$HERE/patch_once.py" "$runtime" 43796777696e205741524e494e473a0a2020436f756c646e \
    00796777696e205741524e494e473a0a2020436f756c646e
  # Signal delivery assumes that the XSAVE area is a multiple of 64 bytes, and crashes on processors where it is
  # not (Xeons with protection keys): round it up. Without this bash dies when its first child ends.
  "$HERE/patch_once.py" "$runtime" 4889d94883c3484829dc895c24244831c0 89d983cb3f83c3494829dc895c242431c0
  compile gitbash "$git/bin/bash.exe"
  rm -f "$LAB/done/git_tools"
}

GIT_TOOLS=(basename cat cp cut date dirname env head mkdir rm sleep tail touch tr uname wc)

# Native builds, by uutils, of the Unix tools that Git for Windows ships and hooks take for granted.
coreutils() {
  env -u CARGO_ENCODED_RUSTFLAGS RUSTFLAGS="--sysroot=$LAB/sysroot -Cstrip=symbols -Cdebuginfo=0" \
    cargo install coreutils --version "$COREUTILS" --locked --debug --no-default-features \
    --features "${GIT_TOOLS[*]}" --target x86_64-pc-windows-gnu --target-dir coreutils-build --root coreutils
  place coreutils/bin/coreutils.exe "$LAB/coreutils.exe"
  rm -f "$LAB/done/git_tools"
}

git_tools() {
  local tool bin="$C/Program Files/Git/usr/bin"
  for tool in "${GIT_TOOLS[@]}"; do
    ln -f "$LAB/coreutils.exe" "$bin/$tool.exe"
  done
  ln -f "$LAB"/gawk/* "$bin"
  for tool in grep sed; do
    ln -f "$LAB/gnu/$tool.exe" "$bin/gnu-$tool.exe"
    install -m 644 "$HERE/utf8.manifest" "$bin/gnu-$tool.exe.manifest"
    install -m 755 "$HERE/native-tool" "$bin/$tool"
  done
}

# Kept outside the shared prefix: only winbox puts them on a drive C:.
hosts() {
  unpack_npm "@anthropic-ai/claude-code-win32-x64@$CLAUDE" "$LAB/hosts/claude" --strip-components=1
  unpack_npm "@openai/codex@$CODEX-win32-x64" "$LAB/hosts/codex" --strip-components=3 --exclude='*/voice/*'
}

pwsh_linux() {
  conda "$LAB/pwsh-linux" linux-64 powershell="$PWSH"
  install -m 755 "$HERE/pwsh-linux" "$LAB/bin"
}
