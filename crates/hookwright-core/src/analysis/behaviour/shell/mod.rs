//! Follows the tree of a shell's command or script.

mod builtins;
mod command;
mod conditions;
mod jq;
mod lookup;
mod redirects;
mod statement;
mod tools;
mod words;
