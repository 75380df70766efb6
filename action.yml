name: hookwright check
description: Find what will break in coding agents' hooks on Windows, macOS and Linux
branding:
  icon: anchor
  color: blue

inputs:
  path:
    description: What to check, one path to a line
    default: .
  os:
    description: Systems to judge, separated by spaces (windows, windows-no-bash, macos, linux)
    default: ""
  host:
    description: Hosts to judge, separated by spaces (claude, codex, gemini, copilot, cursor)
    default: ""
  strict:
    description: Fail on warnings too
    default: "false"
  sarif:
    description: Also write the findings to this file as SARIF, for code scanning
    default: ""

runs:
  using: composite
  steps:
    - name: Install hookwright
      shell: bash
      run: |
        # In the workspace, its own rust-toolchain.toml would choose the compiler.
        cd "$RUNNER_TEMP"
        cargo install --locked --quiet --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/hookwright"
        echo "$RUNNER_TEMP/hookwright/bin" >>"$GITHUB_PATH"

    # Inputs come through the environment, so that none is read as shell code.
    - name: Check hooks
      shell: bash
      env:
        CHECK_PATH: ${{ inputs.path }}
        CHECK_OS: ${{ inputs.os }}
        CHECK_HOST: ${{ inputs.host }}
        CHECK_STRICT: ${{ inputs.strict }}
        CHECK_SARIF: ${{ inputs.sarif }}
      run: |
        set -f --
        for name in $CHECK_OS; do set -- "$@" "--os=$name"; done
        for name in $CHECK_HOST; do set -- "$@" "--host=$name"; done
        if [ "$CHECK_STRICT" = true ]; then set -- "$@" --strict; fi
        set -- "$@" --
        while IFS= read -r path; do
          if [ -n "$path" ]; then set -- "$@" "$path"; fi
        done <<<"$CHECK_PATH"
        if [ -n "$CHECK_SARIF" ]; then hookwright check --format sarif "$@" >"$CHECK_SARIF" || [ $? = 1 ]; fi
        hookwright check --format github "$@"
