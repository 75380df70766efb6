//! `--needs`, `--supply` and `--find`: makes the names that a hook calls work, or finds that they cannot.

use std::path::PathBuf;

use super::plan::Planner;
use super::shims::Shim;
use super::{Build, explain};
use crate::entry::{OnFailure, Supply};
use crate::machine::Runtime;
use crate::state::State;

impl Planner<'_> {
    pub(super) fn meet_needs(&mut self) -> Result<(), String> {
        let options = &self.hook.options;
        let mut shims = Vec::new();
        for supply in &options.supply {
            match supply {
                Supply::Jq if self.finder.on_path("jq").is_some() => {}
                Supply::Jq => shims.push(self.jq()?),
                Supply::Python3 => shims.extend(self.pythons()?),
            }
        }
        for need in &options.needs {
            match Runtime::of_program(need) {
                _ if need.contains(['/', '\\']) => {
                    drop(self.existing(self.native_form(&need.into()).as_ref())?)
                }
                _ if shims.iter().any(|shim| shim.name == *need) => {}
                Some(runtime) => shims.extend(self.stand_in(runtime, need)?),
                None => drop(self.find_program(need.as_ref())?),
            }
        }
        self.install(shims)?;
        for name in &options.find {
            if let Err(why) = self.make_name_work(name) {
                explain(self.environment(), || {
                    format!("the hook starts without `{name}`: {why}")
                });
            }
        }
        Ok(())
    }

    fn make_name_work(&mut self, name: &str) -> Result<(), String> {
        let shims = match Runtime::of_program(name) {
            Some(Runtime::Python) if name == "python3" => self.pythons()?,
            Some(runtime) => Vec::from_iter(self.stand_in(runtime, name)?),
            None => return self.find_program(name.as_ref()).map(drop),
        };
        self.install(shims)
    }

    /// `--python` also holds for the Python that a shell will look up.
    pub(super) fn narrow_python(&mut self) -> Result<(), String> {
        let options = &self.hook.options;
        if options.python.is_none() || options.supply.contains(&Supply::Python3) {
            return Ok(());
        }
        let shims = self.pythons()?;
        self.install(shims)
    }

    fn pythons(&mut self) -> Result<Vec<Shim>, String> {
        let Some(python3) = self.stand_in(Runtime::Python, "python3")? else {
            return Ok(Vec::new());
        };
        Ok([python3]
            .into_iter()
            .chain(self.stand_in(Runtime::Python, "python")?)
            .collect())
    }

    /// A hook may refuse a call without ever using the shim, so it starts even if none can be written.
    fn install(&mut self, shims: Vec<Shim>) -> Result<(), String> {
        for shim in shims {
            explain(self.environment(), || {
                format!("`{}` stands for {}", shim.name, shim.program.display())
            });
            match shim.install(self.environment()) {
                Ok(folder) => self.finder.environment_mut().prepend_path(&folder),
                Err(why) if self.hook.options.on_failure == OnFailure::Block => return Err(why),
                Err(why) => explain(self.environment(), || why),
            }
        }
        Ok(())
    }

    /// The shim that makes `name` work; `None` if it does already.
    fn stand_in(&mut self, runtime: Runtime, name: &str) -> Result<Option<Shim>, String> {
        let found = self.resolve(runtime, name, None)?;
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
    fn jq(&self) -> Result<Shim, String> {
        let shim = |program: PathBuf, args: &[&str]| Shim {
            name: "jq".to_owned(),
            program,
            args: args.iter().map(|arg| arg.to_string()).collect(),
        };
        let full = match self.build {
            Build::Full => std::env::current_exe().ok(),
            Build::Slim => State::locate(self.environment())
                .map(|state| state.launcher())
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
