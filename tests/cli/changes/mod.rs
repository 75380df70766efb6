//! `hookwright changes`, and the line with which `heal` announces a new hook.
