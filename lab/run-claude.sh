#!/usr/bin/env bash
# Runs the real Claude Code against the scripted model. sandbox.sh describes SANDBOX.
#
#   run-claude.sh SANDBOX -p hi
set -euo pipefail
SOURCE=$(dirname "$(realpath "$0")")
source "$SOURCE/sandbox.sh"

open_sandbox "${1:-}"
ENVIRONMENT+=(ANTHROPIC_API_KEY=dummy-key "ANTHROPIC_BASE_URL=$MODEL_URL")
ENVIRONMENT+=(CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 DISABLE_AUTOUPDATER=1)
start_host "$LAB/claude/claude" "${@:2}"
