//! `--fast-start` against the real package runners and version managers.
