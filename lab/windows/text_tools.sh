# shellcheck shell=bash
# Steps that make awk, grep and sed for Git Bash. `git_tools` puts them on drive C:.

# MSYS2's own build, with its libraries but not its runtime, since the lab's is patched.
gawk() {
  conda "$TMP/gawk" win-64 m2-gawk="$GAWK"
  rm -rf "$LAB/gawk"
  mkdir "$LAB/gawk"
  cp -L gawk/Library/usr/bin/{awk.exe,gawk.exe,msys-{gcc_s-seh-1,gmp-10,iconv-2,intl-8,mpfr-6,ncursesw6,readline8}.dll} \
    "$LAB/gawk"
  rm -f "$LAB/done/git_tools"
}

# GNU's, from Debian's sources, as native programs.
grep_and_sed() {
  local work=$TMP/gnu mirror
  local private=(-o Dir::Etc::SourceList="$work/sources.list" -o Dir::Etc::SourceParts=/dev/null
    -o Dir::State::Lists="$work/lists" -o Dir::Cache="$work/cache")
  rm -rf "$work"
  mkdir -p "$work"/{lists/partial,cache/archives/partial}
  cd "$work" || return
  # shellcheck disable=SC2016 # apt's own placeholder
  mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' 'Release: bookworm' | sed -n 1p)
  echo "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror bookworm main" >sources.list
  apt-get "${private[@]}" -o Acquire::Retries=5 update
  apt-get "${private[@]}" source --download-only grep sed
  tar xf "grep_$GREP.orig.tar.xz"
  tar xf "sed_$SED.orig.tar.xz"

  x86_64-w64-mingw32-gcc -Wall -Werror -c "$HERE/binary-streams.c"
  # Most of the time goes into configure's tests, which the two share through one cache.
  local options=(--quiet --cache-file="$work/config.cache" --host=x86_64-w64-mingw32 --disable-dependency-tracking
    --disable-nls --disable-threads CFLAGS='-O0 -w -pipe' LDFLAGS='-s -static' LIBS="$work/binary-streams.o -lbcrypt")
  (cd "grep-$GREP" && ./configure "${options[@]}")
  (cd "sed-$SED" && ./configure "${options[@]}")
  make -s -C "grep-$GREP/lib"
  make -s -C "grep-$GREP/src" grep.exe
  # The headers are generated first, and make does so by itself only for the target `all`.
  # shellcheck disable=SC2016 # make's own variable
  echo 'headers: $(BUILT_SOURCES)' | make -s -C "sed-$SED" -f Makefile -f - headers
  make -s -C "sed-$SED" sed/sed.exe
  place "grep-$GREP/src/grep.exe" "$LAB/gnu/grep.exe"
  place "sed-$SED/sed/sed.exe" "$LAB/gnu/sed.exe"
  rm -f "$LAB/done/git_tools"
}
