//! Small programs that stand in for `python3`, `jq` and the like on a hook's PATH.
//!
//! On Unix a shim is a shell script. On Windows it is this binary under the other name, with a sidecar file:
//! only an `.exe` gets its arguments whole from Git Bash, PowerShell and native programs alike.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

use hookwright_protocol::{Os, Runtime, posix_quote, program_name};
use serde::{Deserialize, Serialize};

use super::error::PlanError;
use super::fast_start::run_if_path_shim;
use super::powershell;
use super::script_argument::is_python_selector;
use crate::process;
use crate::runtime::{Environment, Identity};
use crate::state::{FORMAT_VERSION, StateDir, create_atomically, file_name_for, write_atomically};

const SIDECAR_EXTENSION: &str = "hookwright-shim";

/// A name, and the program that it stands for. The `Debug` form is hashed into the name of its folder.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Shim {
    pub name: String,
    pub program: PathBuf,
    pub args: Vec<String>,
}

impl Shim {
    /// Writes the shim unless it is there, and gives its folder, which holds no other.
    pub(super) fn install(&self, environment: &Environment) -> Result<PathBuf, PlanError> {
        // A shim on Windows is a copy of one build of this binary.
        let build = (Os::CURRENT == Os::Windows).then(|| Identity::read(&env::current_exe().ok()?));
        let name = file_name_for(&format!("{FORMAT_VERSION} {self:?} {build:?}"));
        let mut folders =
            StateDir::with_fallback(environment).map(|state| state.dir().join("shims").join(&name));
        let installed = folders.find(|folder| self.write(folder).is_ok());
        installed.ok_or_else(|| PlanError::ShimNotWritable(self.name.clone()))
    }

    fn write(&self, folder: &Path) -> io::Result<()> {
        let ensure = |file: &Path, bytes: &[u8]| match fs::read(file) {
            Ok(present) if present == bytes => Ok(()),
            _ => write_atomically(file, bytes, 0o700),
        };
        if Os::CURRENT != Os::Windows {
            return ensure(&folder.join(&self.name), self.script().as_bytes());
        }
        let file = folder.join(Os::Windows.executable_name(&program_name(&self.name)));
        let sidecar = serde_json::to_vec(&(FORMAT_VERSION, self))?;
        let copy = |draft: &Path| fs::copy(env::current_exe()?, draft).map(drop);
        let written = ensure(&file.with_extension(SIDECAR_EXTENSION), &sidecar).and_then(|()| {
            if file.exists() {
                Ok(())
            } else {
                create_atomically(&file, copy)
            }
        });
        // A hook that runs in parallel may have got there first, and be using its copy.
        written.or_else(|error| if file.exists() { Ok(()) } else { Err(error) })
    }

    fn script(&self) -> String {
        let program = self.program.to_string_lossy();
        let words: Vec<_> = [&*program]
            .into_iter()
            .chain(self.args.iter().map(String::as_str))
            .map(posix_quote)
            .collect();
        let drop_selector = if self.name == "py" {
            "case $1 in -3*) shift ;; esac\n"
        } else {
            ""
        };
        format!(
            "#!/bin/sh\n{drop_selector}exec {} \"$@\"\n",
            words.join(" ")
        )
    }
}

/// If this binary was started as a shim, runs what it stands for. Call it before reading any argument.
pub fn run_if_shim() -> Option<ExitCode> {
    if Os::CURRENT != Os::Windows {
        return run_if_path_shim();
    }
    let executable = env::current_exe().ok()?;
    let (_version, shim): (u32, Shim) =
        serde_json::from_slice(&fs::read(executable.with_extension(SIDECAR_EXTENSION)).ok()?)
            .ok()?;
    let mut args = env::args_os().skip(1).peekable();
    args.next_if(|first| shim.name == "py" && is_python_selector(first));
    let mut args: Vec<_> = args.collect();
    if Runtime::from_program(&shim.name) == Some(Runtime::Pwsh) {
        powershell::disambiguate_bare_operand(
            &shim.name,
            &shim.program.to_string_lossy(),
            &mut args,
        );
    }
    let mut command = Command::new(&shim.program);
    command.args(&shim.args).args(args);
    match process::exec_or_wait(command) {
        Ok(exit) => Some(process::exit_like(exit)),
        Err(error) => {
            let _ = writeln!(
                io::stderr(),
                "{}: cannot start {}: {error}",
                shim.name,
                shim.program.display()
            );
            Some(ExitCode::from(127))
        }
    }
}
