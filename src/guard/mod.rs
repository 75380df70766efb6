//! The built-in hooks. Each takes a host's payload and gives the answer to print, if there is one.

mod error;
pub mod stop;
pub mod write_scope;

pub use error::GuardError;
