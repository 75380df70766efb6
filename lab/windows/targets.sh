# shellcheck shell=bash
# Steps that build Rust's standard library for other targets into a private sysroot, for plain stable cargo.

rust_src() {
  conda "$TMP/rust" linux-64 --no-deps rust-src="$RUST" rust-std-x86_64-pc-windows-msvc="$RUST=unix_1"
  place rust/lib/rustlib/src "$RUSTLIB/src"
  place rust/lib/rustlib/x86_64-pc-windows-msvc "$RUSTLIB/x86_64-pc-windows-msvc" # check and clippy only
}

# build_std build|check TARGET
build_std() {
  local crate=$TMP/std-$2 out=$RUSTLIB/$2/lib extension=rlib
  [[ $1 == build ]] || extension=rmeta
  rm -rf "$crate" "$out"
  mkdir -p "$crate/src" "$out"
  : >"$crate/src/lib.rs"
  printf '[package]\nname = "dummy"\nedition = "2024"\n[workspace]\n' >"$crate/Cargo.toml"
  env -u CARGO_ENCODED_RUSTFLAGS RUSTC_WRAPPER="$HERE/rustc-for-std.sh" RUSTFLAGS=-Cembed-bitcode=yes \
    RUSTC_BOOTSTRAP=1 __CARGO_TESTS_ONLY_SRC_ROOT="$RUSTLIB/src/rust/library" \
    cargo "$1" --release --manifest-path "$crate/Cargo.toml" --target-dir "$crate/target" --target "$2" \
    -Zbuild-std=std,panic_abort,panic_unwind,test,proc_macro
  cp "$crate/target/$2"/release/deps/*."$extension" "$out"
  rm "$out"/libdummy-*
}

std_windows() {
  local target=x86_64-pc-windows-gnu object
  build_std build $target
  for object in rsbegin rsend; do
    RUSTC_BOOTSTRAP=1 rustc --target $target --emit=obj -O -o "$RUSTLIB/$target/lib/$object.o" \
      "$RUSTLIB/src/rust/library/rtstartup/$object.rs"
  done
}

# For check and clippy only: there is no linker for macOS here.
std_darwin() {
  build_std check aarch64-apple-darwin
}

std_musl() {
  local target=x86_64-unknown-linux-musl unwind=$RUSTLIB/src/rust/src/llvm-project/libunwind object
  local out=$RUSTLIB/$target/lib/self-contained
  local flags=(-c -O2 -fPIC -funwind-tables -DNDEBUG -D_LIBUNWIND_IS_NATIVE_ONLY -D_LIBUNWIND_HIDE_SYMBOLS
    -I"$unwind/include")
  build_std build $target
  rm -rf unwind
  mkdir -p "$out" unwind
  cd unwind || return
  cp /usr/lib/x86_64-linux-musl/{crt1,Scrt1,rcrt1,crti,crtn}.o /usr/lib/x86_64-linux-musl/libc.a "$out"
  for object in crtbegin crtbeginS crtend crtendS; do
    cp "$(gcc -print-file-name=$object.o)" "$out"
  done
  musl-gcc "${flags[@]}" -std=c99 -fexceptions "$unwind"/src/UnwindLevel1{,-gcc-ext}.c
  musl-gcc "${flags[@]}" "$unwind"/src/UnwindRegisters{Save,Restore}.S
  musl-gcc "${flags[@]}" -std=c++17 -nostdinc++ -fno-exceptions -fno-rtti "$unwind/src/libunwind.cpp"
  ar rcs "$out/libunwind.a" ./*.o
}
