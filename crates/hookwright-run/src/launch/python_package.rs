//! `--python-package`: lets Python import the plugin's folder under a name that the folder does not have.
//!
//! A module of that name goes on `PYTHONPATH`, from the state folder. A link would need a privilege on Windows, and
//! would hide an installed package of the same name.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::debug::debug_log;
use super::plan::Planner;
use crate::runtime::Environment;
use crate::state::{StateDir, file_name_for, write_atomically};

const MODULE: &str = include_str!("python_package.py");
/// Tells the module which folder it stands for.
const FOLDER_VARIABLE: &str = "HOOKWRIGHT_PYTHON_PACKAGE";

impl Planner<'_> {
    /// A hook may refuse a call before it imports anything, so it starts even if this fails.
    pub(super) fn supply_python_packages(&mut self) {
        let hook = self.hook;
        let environment = self.finder.environment_mut();
        for name in &hook.options.python_packages {
            if let Some(root) = &hook.plugin_root
                && let Some(folder) = install_module(name, environment)
            {
                debug_log(environment, || {
                    format!("Python can import {root} as `{name}`")
                });
                environment.set(FOLDER_VARIABLE, root);
                environment.append_to_list("PYTHONPATH", &folder);
            } else {
                debug_log(environment, || {
                    format!("the hook starts without the package `{name}`")
                });
            }
        }
    }
}

/// Writes the module unless it is there, and gives its folder, which holds no other.
fn install_module(name: &str, environment: &Environment) -> Option<PathBuf> {
    let folder_name = file_name_for(&format!("{name} {MODULE}"));
    StateDir::with_fallback(environment)
        .map(|state| state.dir().join("shims").join(&folder_name))
        .find(|folder| write_module(&folder.join(format!("{name}.py"))).is_ok())
}

fn write_module(file: &Path) -> io::Result<()> {
    let is_written = || fs::read(file).is_ok_and(|bytes| bytes == MODULE.as_bytes());
    if is_written() {
        return Ok(());
    }
    // A hook that runs in parallel may have got there first, and be reading its copy.
    write_atomically(file, MODULE.as_bytes(), 0o600)
        .or_else(|error| if is_written() { Ok(()) } else { Err(error) })
}
