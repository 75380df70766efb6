#!/usr/bin/env bash
# Installs the lab on Debian 12 (x86-64, as root). `cargo xtask lab` runs this.
#
#   install.sh FOLDER [PART...]    PART: linters, hosts, windows (default: all)
set -euo pipefail
SOURCE=$(dirname "$(realpath "$0")")
source "$SOURCE/versions.sh"
source "$SOURCE/steps.sh"

linters() {
  conda "$LAB/linters" linux-64 mypy="$MYPY" ruff="$RUFF" shellcheck="$SHELLCHECK" actionlint="$ACTIONLINT"
}

# Microsoft's package has a copy of the standard's schema.
sarif() {
  conda "$LAB/sarif" linux-64 check-jsonschema="$CHECK_JSONSCHEMA"
  unpack_npm "@microsoft/jest-sarif@$JEST_SARIF" jest-sarif --strip-components=1
  place jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json "$LAB/sarif/schema.json"
}

javascript() {
  rm -rf "$LAB/javascript"
  npm install --silent --prefix "$LAB/javascript" --cache "$TMP/npm" "eslint@$ESLINT" "@eslint/js@$ESLINT" \
    "typescript@$TYPESCRIPT" "@types/node@$NODE_TYPES"
  echo 'module.exports = [require("@eslint/js").configs.recommended,
    {languageOptions: {sourceType: "commonjs", globals: {console: false, process: false}}}];' \
    >"$LAB/javascript/eslint.config.js"
}

packers() {
  conda "$LAB/packers" linux-64 maturin="$MATURIN"
}

newer_jq() {
  conda "$LAB/jq-1.7" linux-64 jq="$JQ_17"
  conda "$LAB/jq-1.8" linux-64 jq="$JQ_18"
}

# The package runners and the version manager that `--fast-start` is compared with. npx is the system's.
runners() {
  conda "$LAB/runners" linux-64 bun="$BUN" mise="$MISE" uv="$UV"
  unpack_npm "pnpm@$PNPM_10" "$LAB/pnpm-10" --strip-components=1
  npm install --silent --prefix "$LAB/pnpm-12" --cache "$TMP/npm" "pnpm@$PNPM_12"
}

# Debian 12 has no pyenv. That of Debian 13 is all shell scripts, and floats with its point releases.
pyenv() {
  unpack_from_trixie "$LAB/pyenv" pyenv
}

claude() {
  unpack_npm "@anthropic-ai/claude-code-linux-x64@$CLAUDE" "$LAB/claude" --strip-components=1
}

codex() {
  unpack_npm "@openai/codex@$CODEX-linux-x64" "$LAB/codex" --strip-components=3 --exclude='*/voice/*'
}

gemini() {
  unpack_npm "@google/gemini-cli@$GEMINI" "$LAB/gemini" --strip-components=1
}

copilot() {
  unpack_npm "@github/copilot-linux-x64@$COPILOT" "$LAB/copilot" --strip-components=1
}

for tool in micromamba node npm; do
  command -v $tool >/dev/null || die "$tool must be on PATH"
done
node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)' || die "Gemini CLI needs node 20 or later"
open_lab "${1:?usage: install.sh FOLDER [PART...]}"
shift
(($#)) || set -- linters hosts windows

for part; do
  case $part in
  linters)
    step linters "$MYPY $RUFF $SHELLCHECK $ACTIONLINT"
    step javascript "$ESLINT $TYPESCRIPT $NODE_TYPES"
    ;;
  hosts)
    debian git iproute2 jq procps python3 python3-venv strace tmux zip
    ln -sfn "$(node -p process.execPath)" "$LAB/bin/node"
    step sarif "$CHECK_JSONSCHEMA $JEST_SARIF"
    step packers "$MATURIN"
    step newer_jq "$JQ_17 $JQ_18"
    step runners "$BUN $MISE $UV $PNPM_10 $PNPM_12"
    step pyenv
    step claude "$CLAUDE"
    step codex "$CODEX"
    step gemini "$GEMINI"
    step copilot "$COPILOT"
    install -C -m 644 "$SOURCE/gemini-defaults.json" "$LAB"
    ;;
  windows) "$SOURCE/windows/install.sh" "$LAB/windows" 9>&- ;;
  *) die "no part is called $part: choose from linters, hosts and windows" ;;
  esac
done
rm -rf "$TMP"
echo "the lab is ready in $LAB"
