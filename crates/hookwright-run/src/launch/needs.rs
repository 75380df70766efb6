//! `--needs`, `--supply` and `--find`: makes the names that a hook calls work, or finds that they cannot.

use std::path::PathBuf;

use hookwright_protocol::Runtime;
use hookwright_protocol::wrapped::{OnFailure, SuppliedProgram};

use super::plan::Planner;
use super::shims::Shim;
use super::{BinaryKind, debug_log};
use crate::state::StateDir;

impl Planner<'_> {
    pub(super) fn meet_needs(&mut self) -> Result<(), String> {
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
                    drop(self.require_existing(self.to_native_path(&need.into()).as_ref())?)
                }
                _ if shims.iter().any(|shim| shim.name == *need) => {}
                Some(runtime) => shims.extend(self.shim_for(runtime, need)?),
                None => drop(self.find_program(need.as_ref())?),
            }
        }
        self.install_shims(shims)?;
        for name in &options.find {
            if let Err(why) = self.make_name_work(name) {
                debug_log(self.environment(), || {
                    format!("the hook starts without `{name}`: {why}")
                });
            }
        }
        Ok(())
    }

    fn make_name_work(&mut self, name: &str) -> Result<(), String> {
        let shims = match Runtime::from_program(name) {
            Some(Runtime::Python) if name == "python3" => self.python_shims()?,
            Some(runtime) => Vec::from_iter(self.shim_for(runtime, name)?),
            None => return self.find_program(name.as_ref()).map(drop),
        };
        self.install_shims(shims)
    }

    /// `--python` also holds for the Python that a shell will look up.
    pub(super) fn apply_python_range(&mut self) -> Result<(), String> {
        let options = &self.hook.options;
        if options.python.is_none() || options.supply.contains(&SuppliedProgram::Python3) {
            return Ok(());
        }
        let shims = self.python_shims()?;
        self.install_shims(shims)
    }

    fn python_shims(&mut self) -> Result<Vec<Shim>, String> {
        let Some(python3) = self.shim_for(Runtime::Python, "python3")? else {
            return Ok(Vec::new());
        };
        Ok([python3]
            .into_iter()
            .chain(self.shim_for(Runtime::Python, "python")?)
            .collect())
    }

    /// A hook may refuse a call without ever using the shim, so it starts even if none can be written.
    fn install_shims(&mut self, shims: Vec<Shim>) -> Result<(), String> {
        for shim in shims {
            debug_log(self.environment(), || {
                format!("`{}` stands for {}", shim.name, shim.program.display())
            });
            match shim.install(self.environment()) {
                Ok(folder) => self.finder.environment_mut().prepend_path(&folder),
                Err(why) if self.hook.options.on_failure == OnFailure::Block => return Err(why),
                Err(why) => debug_log(self.environment(), || why),
            }
        }
        Ok(())
    }

    /// The shim that makes `name` work; `None` if it does already.
    fn shim_for(&mut self, runtime: Runtime, name: &str) -> Result<Option<Shim>, String> {
        let found = self.resolve_runtime(runtime, name, None)?;
        let works = self
            .finder
            .on_path(name)
            .is_some_and(|own| own == found.program);
        Ok((!works).then(|| Shim {
            name: name.to_owned(),
            program: found.program,
            args: found.args,
        }))
    }

    /// A real jq that is merely off PATH is better than the built-in one.
    fn jq_shim(&self) -> Result<Shim, String> {
        let shim = |program: PathBuf, args: &[&str]| Shim {
            name: "jq".to_owned(),
            program,
            args: args.iter().map(|arg| arg.to_string()).collect(),
        };
        let full = match self.build {
            BinaryKind::Full => std::env::current_exe().ok(),
            BinaryKind::Slim => StateDir::locate(self.environment())
                .map(|state| state.launcher_path())
                .filter(|copy| copy.exists()),
        };
        let found = self
            .finder
            .locate("jq")
            .map(|real| shim(real, &[]))
            .or(full.map(|full| shim(full, &["jq"])));
        found.ok_or_else(|| {
            "jq is not installed, and this slim launcher has none built in".to_owned()
        })
    }
}
