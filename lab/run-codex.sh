#!/usr/bin/env bash
# Runs the real Codex against the scripted model. sandbox.sh describes SANDBOX.
#
#   run-codex.sh SANDBOX exec --skip-git-repo-check --dangerously-bypass-hook-trust hi
set -euo pipefail
SOURCE=$(dirname "$(realpath "$0")")
source "$SOURCE/sandbox.sh"

open_sandbox "${1:-}"
ENVIRONMENT+=(OPENAI_API_KEY=dummy)
# Flags, so that config.toml holds only what the test or Codex itself put there.
provider="name='mock', base_url='$MODEL_URL/v1', env_key='OPENAI_API_KEY', wire_api='responses'"
start_host "$LAB/codex/bin/codex" -c model=mock-model -c model_provider=mock \
  -c "model_providers.mock={$provider, request_max_retries=0, stream_max_retries=0}" \
  -c check_for_update_on_startup=false -c analytics.enabled=false "${@:2}"
