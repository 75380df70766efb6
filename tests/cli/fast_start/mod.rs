//! `slow-start`, and the launcher's `--fast-start`.
