//! Follows the tree that JavaScript, Python, PowerShell and jq share.

mod attempt;
pub(super) mod call;
pub(super) mod members;
mod names;
mod node;
mod operators;
mod unit;
