name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95.0 --profile minimal --component clippy,rustfmt
      - run: rustup default 1.95.0
      - run: cargo fmt --all --check
      - run: cargo clippy --locked --all-targets -- -D warnings
      - run: cargo test --locked

      - name: Run a command through Windows PowerShell 5.1
        if: runner.os == 'Windows'
        shell: powershell
        run: |
          $env:HOOKWRIGHT_PWSH = "$env:SystemRoot\System32\WindowsPowerShell\v1.0\powershell.exe"
          $env:HOOKWRIGHT_HOME = "$env:RUNNER_TEMP\state"
          $major = target\debug\hookwright.exe shell -c '$PSVersionTable.PSVersion.Major'
          if ($major -ne '5') { throw "the shell says it is version $major" }
          target\debug\hookwright.exe run --dialect pwsh -c 'cmd /c exit 7'
          if ($LASTEXITCODE -ne 7) { throw "exit code 7 became $LASTEXITCODE" }
          exit 0

      - name: Lint the installer
        if: runner.os == 'Windows'
        shell: pwsh
        run: Invoke-ScriptAnalyzer -Path packaging -EnableExit

  hosts:
    runs-on: ubuntu-latest
    container:
      image: rust:1.95.0-bookworm
      # The lab gives each host a network of its own.
      options: --privileged
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: rustup component add clippy rustfmt
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      # The corpus is other people's files, and is not in the repository.
      - run: .ci/run lint hosts packages
