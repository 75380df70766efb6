//! Parsers for configuration files and scripts. Text comes in, and nothing here reads a file.

#![forbid(unsafe_code)]

pub mod cache;
pub mod code;
pub mod document;
pub mod encoding;
pub mod javascript;
pub mod jq;
pub mod powershell;
pub mod python;
pub mod shell;
