#!/bin/sh
# Builds panic_abort as Rust's own bootstrap does; otherwise profiles with panic = "abort" do not link.
case "$*" in *"--crate-name panic_abort "*) exec "$@" -Cpanic=abort ;; esac
exec "$@"
