//! Tells which version manager a program is a shim of.

use std::fs;
use std::path::Path;

use super::detour::Detour;
use super::reading::file_name;
use super::start::Start;
use crate::runtime::{read_head, real_path};

pub(super) fn shim_owner(program: &Path, start: &Start) -> Option<Detour> {
    if start.on_windows() {
        return None;
    }
    let folder = program.parent()?;
    match fs::read_link(program).as_deref().map(file_name) {
        Ok("volta-shim") => return Some(Detour::Volta),
        Ok("mise") if folder.ends_with("shims") => return Some(Detour::Mise),
        _ => {}
    }
    if !folder.ends_with("shims") {
        return None;
    }
    let head = read_head(program).ok()?;
    let head = String::from_utf8_lossy(&head);
    if head.contains("\n# asdf-plugin: ") {
        return Some(Detour::Asdf);
    }
    let is_in_pyenv_root = || {
        let root = start.configured_folder("PYENV_ROOT", ".pyenv");
        root.is_ok_and(|root| real_path(&root.join("shims")) == real_path(folder))
    };
    (head.contains("export PYENV_ROOT=") || is_in_pyenv_root()).then_some(Detour::Pyenv)
}
