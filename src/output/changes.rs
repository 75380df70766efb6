//! The output of `changes`.
