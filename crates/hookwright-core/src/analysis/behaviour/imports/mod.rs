//! Finds what an import names, as the runtime would, and follows it if it is the hook's own.

mod javascript;
mod node_packages;
mod python;
mod python_packages;
mod shipping;

pub use python_packages::{is_installed_in, is_known_package};
