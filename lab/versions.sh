# shellcheck shell=bash disable=SC2034
# The pinned version of everything that the lab installs.

CLAUDE=2.1.358
CODEX=0.177.3
GEMINI=0.72.0

MYPY=2.3.0
RUFF=0.16.9
SHELLCHECK=0.11.0

RUST=1.95.0
WINE=10.0~repack-6
NODE=22.22.2
PYTHON=3.12.14
PWSH=7.5.4
MSYS_BASH=5.2.037.2
MSYS_RUNTIME=3.6.1.4
COREUTILS=0.12.0
