//! Shell scripts that choose a program as npx and pyenv do, for machines that have neither.

use super::comparison::{Differences, put_first_on_path};
use crate::support::Sandbox;

/// The stand-ins set no variable but PATH and `PYENV_VERSION`.
pub const UNSET_VARIABLES: Differences = Differences {
    variables: &["npm_*", "INIT_CWD", "PYENV_DIR"],
    path_entries: &[],
};

const NPX: &str = r#"#!/bin/sh
while :; do case $1 in -y | --no-install) shift ;; *) break ;; esac; done
tool=$1 found= above= folder=$PWD
shift
while :; do
  above=$above$folder/node_modules/.bin:
  [ -n "$found" ] || [ ! -f "$folder/node_modules/.bin/$tool" ] || found=$folder/node_modules/.bin
  [ -n "$folder" ] || break
  folder=${folder%/*}
done
[ -n "$found" ] || { echo "npx: $tool would be downloaded" >&2; exit 1; }
PATH=$found:$above$PATH exec "$tool" "$@"
"#;

const PYENV_SHIM: &str = r#"#!/bin/sh
name=${0##*/} folder=$PWD
export PYENV_ROOT=${0%/shims/*}
if [ -z "$PYENV_VERSION" ]; then
  while [ -n "$folder" ] && [ ! -f "$folder/.python-version" ]; do folder=${folder%/*}; done
  file=$folder/.python-version
  [ -f "$file" ] || file=$PYENV_ROOT/version
  PYENV_VERSION=$(grep -v '^#' "$file" 2>/dev/null | tr -d '\r')
fi
export PYENV_VERSION="${PYENV_VERSION:-system}"
if [ "$PYENV_VERSION" != system ] && [ ! -d "$PYENV_ROOT/versions/$PYENV_VERSION" ]; then
  newest=$(ls "$PYENV_ROOT/versions" | grep "^$PYENV_VERSION[.]" | sort -t. -k2,2n -k3,3n | tail -n 1)
  PYENV_VERSION=${newest:-$PYENV_VERSION}
fi
bin=$PYENV_ROOT/versions/$PYENV_VERSION/bin
[ ! -x "$bin/$name" ] || PATH=$bin:$PATH exec "$bin/$name" "$@"
system=$(PATH=${PATH##*/shims:}; command -v "$name") || { echo "pyenv: $name: not found" >&2; exit 127; }
exec "$system" "$@"
"#;

pub fn add_npx(sandbox: &mut Sandbox) {
    sandbox.bin.script("npx", NPX);
}

pub fn add_pyenv_shims(sandbox: &mut Sandbox) {
    let shims = sandbox.home.folder(".pyenv/shims");
    for name in ["python3", "lint", "pip"] {
        shims.script(name, PYENV_SHIM);
    }
    put_first_on_path(sandbox, &shims);
}
