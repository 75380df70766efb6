//! Starts what a package runner or a version manager's shim would have started, without the detour.
//!
//! Each tool has a file that reads its layout and settings at every start, and runs nothing. It gives the next
//! [`Start`], or the reason for which it is unsure. The tool itself is then started.

mod asdf;
mod bunx;
mod detour;
mod manifest;
mod mise;
mod npm_settings;
mod npx;
mod npx_packages;
mod path_shims;
mod planning;
mod pnpm;
mod pyenv;
mod reading;
mod route;
mod shim_owner;
mod start;
mod uvx;
mod versions;
mod volta;

pub use detour::Detour;
pub use path_shims::ALWAYS_SHIMMED;
pub(super) use path_shims::run_if_path_shim;
pub use route::{Route, shortest_route};
pub use start::Start;
