//! `slow-start`, and the launcher's `--fast-start`.
//!
//! Only npx is skipped on Windows, and the stand-ins for the other tools are shell scripts and links. `tests/hosts/`
//! makes the same comparisons with the real tools.

#[cfg(unix)]
mod comparison;
#[cfg(unix)]
mod layouts;
#[cfg(unix)]
mod package_changes;
#[cfg(unix)]
mod properties;
mod repair;
#[cfg(unix)]
mod scripts;
#[cfg(unix)]
mod stand_ins;
#[cfg(unix)]
mod version_changes;
