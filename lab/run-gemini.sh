#!/usr/bin/env bash
# Runs the real Gemini CLI against the scripted model. sandbox.sh describes SANDBOX.
#
#   run-gemini.sh SANDBOX --yolo -p hi
set -euo pipefail
SOURCE=$(dirname "$(realpath "$0")")
source "$SOURCE/sandbox.sh"

open_sandbox "${1:-}"
ENVIRONMENT+=(GEMINI_API_KEY=dummy "GOOGLE_GEMINI_BASE_URL=$MODEL_URL" GEMINI_MODEL=gemini-2.5-flash)
ENVIRONMENT+=(GEMINI_CLI_TRUST_WORKSPACE=true GEMINI_CLI_NO_RELAUNCH=true)
# The lowest layer of settings, so that settings.json holds only what the test put there.
# They switch loop detection off: after 30 tool calls it asks the model for JSON, and retries for minutes.
# The copy is in the lab because Gemini CLI 0.72.0 skips system settings below a folder that others may write.
ENVIRONMENT+=("GEMINI_CLI_SYSTEM_DEFAULTS_PATH=$LAB/gemini-defaults.json")
start_host "$LAB/bin/node" "$LAB/gemini/bundle/gemini.js" "${@:2}"
