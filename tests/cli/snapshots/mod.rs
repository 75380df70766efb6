//! Snapshots of whole output: exit code, stdout, stderr, and the files that a command changed.
//!
//! After a change that is meant, record them again and read the diff:
//! `INSTA_UPDATE=always cargo test --test cli snapshots::`

mod authors;
mod help;
mod hooks;
mod machine;
mod pages;
mod recording;
