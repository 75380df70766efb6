//! The built-in hooks. Each takes a host's payload and gives the answer to print, if there is one.

pub mod stop;
mod trouble;
pub mod write_scope;

pub use trouble::Trouble;
