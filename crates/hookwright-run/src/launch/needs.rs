//! `--needs`, `--supply` and `--find`: makes the names that a hook calls work, or finds that they cannot.

use std::path::PathBuf;

use hookwright_protocol::Runtime;
use hookwright_protocol::wrapped::{OnFailure, SuppliedProgram};

use super::debug::debug_log;
use super::error::PlanError;
use super::plan::{BinaryKind, Planner};
use super::shims::Shim;
use crate::state::StateDir;

impl Planner<'_> {
    pub(super) fn meet_needs(&mut self) -> Result<(), PlanError> {
        let options = &self.hook.options;
        let mut shims = Vec::new();
        for supply in &options.supply {
            match supply {
                SuppliedProgram::Jq if self.finder.on_path("jq").is_some() => {}
                SuppliedProgram::Jq => shims.push(self.jq_shim()?),
                SuppliedProgram::Python3 => shims.extend(self.python_shims()?),
            }
        }
        for need in &options.needs {
            match Runtime::from_program(need) {
                _ if need.contains(['/', '\\']) => {
                    self.require_existing(self.to_native_path(&need.into()).as_ref())?;
                }
                _ if shims.iter().any(|shim| shim.name == *need) => {}
                Some(runtime) => shims.extend(self.shim_for(runtime, need)?),
                None => {
                    self.find_program(need.as_ref())?;
                }
            }
        }
        self.install_shims(shims)?;
        for name in &options.find {
            if let Err(error) = self.make_name_work(name) {
                debug_log(self.environment(), || {
                    format!("the hook starts without `{name}`: {error}")
                });
            }
        }
        Ok(())
    }

    fn make_name_work(&mut self, name: &str) -> Result<(), PlanError> {
        let shims = match Runtime::from_program(name) {
            Some(Runtime::Python) if name == "python3" => self.python_shims()?,
            Some(runtime) => Vec::from_iter(self.shim_for(runtime, name)?),
            None => return self.find_program(name.as_ref()).map(drop),
        };
        self.install_shims(shims)
    }

    /// `--python` also holds for the Python that a shell will look up. `--supply` and `--find` have seen to that.
    pub(super) fn apply_python_range(&mut self) -> Result<(), PlanError> {
        let options = &self.hook.options;
        if options.python.is_none() || options.finds_python() {
            return Ok(());
        }
        let shims = self.python_shims()?;
        self.install_shims(shims)
    }

    fn python_shims(&mut self) -> Result<Vec<Shim>, PlanError> {
        let mut shims = Vec::from_iter(self.shim_for(Runtime::Python, "python3")?);
        // `python` may be outside the range where `python3` is within it.
        let may_be_too_old = self.python.is_some() && self.finder.on_path("python").is_some();
        if !shims.is_empty() || may_be_too_old {
            shims.extend(self.shim_for(Runtime::Python, "python")?);
        }
        Ok(shims)
    }

    /// A hook may refuse a call without ever using the shim, so it starts even if none can be written.
    fn install_shims(&mut self, shims: Vec<Shim>) -> Result<(), PlanError> {
        for shim in shims {
            debug_log(self.environment(), || {
                format!("`{}` stands for {}", shim.name, shim.program.display())
            });
            match shim.install(self.environment()) {
                Ok(folder) => self.finder.environment_mut().prepend_path(&folder),
                Err(error) if self.hook.options.on_failure == OnFailure::Block => {
                    return Err(error);
                }
                Err(error) => debug_log(self.environment(), || error.to_string()),
            }
        }
        Ok(())
    }

    /// The shim that makes `name` work; `None` if it does already.
    fn shim_for(&mut self, runtime: Runtime, name: &str) -> Result<Option<Shim>, PlanError> {
        let resolved = self.resolve_runtime(runtime, name, None)?;
        if self.finder.on_path(name).as_ref() == Some(&resolved.program) {
            return Ok(None);
        }
        // A shim on Windows can start no script, and Git Bash finds this one by itself.
        if self.on_windows() && self.is_wrapper_script(&resolved.program) {
            return Ok(None);
        }
        Ok(Some(Shim {
            name: name.to_owned(),
            program: resolved.program,
            args: resolved.args,
        }))
    }

    /// A real jq that is merely off PATH is better than the built-in one.
    fn jq_shim(&self) -> Result<Shim, PlanError> {
        let shim = |program: PathBuf, args: &[&str]| Shim {
            name: "jq".to_owned(),
            program,
            args: args.iter().map(|arg| arg.to_string()).collect(),
        };
        if let Some(real_jq) = self.finder.locate("jq") {
            return Ok(shim(real_jq, &[]));
        }
        let full_binary = match self.binary {
            BinaryKind::Full => std::env::current_exe().ok(),
            BinaryKind::Slim => StateDir::locate(self.environment())
                .map(|state| state.launcher_path())
                .filter(|copy| copy.exists()),
        };
        Ok(shim(full_binary.ok_or(PlanError::NoJq)?, &["jq"]))
    }
}
