//! What a host and a hook say to each other. Nothing here reads a file or starts a process.

#![forbid(unsafe_code)]

mod dialect;
mod host_name;
mod os;
pub mod payload;
mod program;
mod quote;
mod runtime;
mod version;
pub mod wrapped;

pub use dialect::Dialect;
pub use host_name::HostName;
pub use os::Os;
pub use program::program_name;
pub use quote::posix_quote;
pub use runtime::Runtime;
pub use version::{Version, VersionRange};
