//! Chooses a hook's interpreter: the one that it would get without the launcher, unless that one is dead.

use std::ffi::OsString;
use std::path::{self, Path, PathBuf};

use hookwright_protocol::{Runtime, program_name};

use super::plan::Planner;
use super::{debug_log, powershell, script_argument};
use crate::process::ProcessSpec;
use crate::runtime::{
    CandidateOrigin, ProbedCandidate, ResolvedRuntime, RuntimeRequirements, choose,
};

/// The files in which a project picks its version of a runtime.
const VERSION_FILES: [&str; 6] = [
    ".python-version",
    ".node-version",
    ".nvmrc",
    ".tool-versions",
    "mise.toml",
    ".mise.toml",
];

impl Planner<'_> {
    /// Starts the interpreter that the hook calls `name`, or its stand-in, with `args`.
    /// The result has a `name` only if it is that very interpreter.
    pub(super) fn plan_interpreter(
        &mut self,
        name: &str,
        args: Vec<OsString>,
        script: Option<&Path>,
    ) -> Result<ProcessSpec, String> {
        let own = self.look_up(name.as_ref());
        let Some(runtime) = self.runtime_for_name(name) else {
            let program =
                self.find_program(name.as_ref())
                    .or_else(|missing| match &*program_name(name) {
                        "sh" => Ok("/bin/sh".into()),
                        bare => self.find_program(bare.as_ref()).map_err(|_| missing),
                    })?;
            let name = own.map(|_| name.into());
            return Ok(ProcessSpec {
                arg0: name,
                args,
                ..ProcessSpec::new(program, self.environment().clone())
            });
        };
        let found = self.resolve_runtime(runtime, name, script)?;
        if own.is_some_and(|own| path::absolute(own).is_ok_and(|own| own == found.program)) {
            // A bare `py` goes by the script's first line and the virtual environment, which `-3` would override.
            let start = self.plan_runtime(
                runtime,
                name,
                ResolvedRuntime {
                    args: Vec::new(),
                    ..found
                },
                args,
            );
            return Ok(ProcessSpec {
                arg0: Some(name.into()),
                ..start
            });
        }
        Ok(self.plan_runtime(runtime, name, found, args))
    }

    /// The same for a script that names no interpreter, where `name` is the launcher's own choice.
    pub(super) fn plan_default_interpreter(
        &mut self,
        name: &str,
        args: Vec<OsString>,
        script: &Path,
    ) -> Result<ProcessSpec, String> {
        let Some(runtime) = self.runtime_for_name(name) else {
            return self.plan_interpreter(name, args, Some(script));
        };
        let found = self.probe_for(runtime, name, Some(script))?;
        Ok(self.plan_runtime(runtime, name, found, args))
    }

    fn runtime_for_name(&self, name: &str) -> Option<Runtime> {
        if self.on_windows() && program_name(name) == "sh" {
            Some(Runtime::Bash)
        } else {
            Runtime::from_program(name)
        }
    }

    fn plan_runtime(
        &mut self,
        runtime: Runtime,
        name: &str,
        mut found: ResolvedRuntime,
        mut args: Vec<OsString>,
    ) -> ProcessSpec {
        let has_selector = program_name(name) == "py"
            && args
                .first()
                .is_some_and(|it| script_argument::is_python_selector(it));
        if has_selector && program_name(&found.program.to_string_lossy()) == "py" {
            found.args.clear();
        } else if has_selector {
            args.remove(0);
        }
        if runtime == Runtime::Pwsh {
            self.finder
                .environment_mut()
                .set("PSExecutionPolicyPreference", "Bypass");
            powershell::disambiguate_bare_operand(
                name,
                &found.program.to_string_lossy(),
                &mut args,
            );
            powershell::keep_exit_code(&mut args);
        }
        let mut start = ProcessSpec::new(&found.program, self.environment().clone());
        start.push_args(&found.args);
        start.push_args(args);
        start
    }

    /// The runtime that `name` asks for, unless it is dead; otherwise the best one that is not.
    pub(super) fn resolve_runtime(
        &mut self,
        runtime: Runtime,
        name: &str,
        script: Option<&Path>,
    ) -> Result<ResolvedRuntime, String> {
        // An entry of PATH such as `venv/bin` or `~/bin` is never searched for a stand-in, but the shell would take
        // the hook's own runtime from it.
        let is_beyond_search = |own: &PathBuf| {
            own.is_relative()
                || (!self.on_windows() && self.finder.on_path(name).as_ref() != Some(own))
        };
        if !self.is_path(name.as_ref())
            && self.finder.configured(runtime).is_none()
            && let Some(own) = self.look_up(name.as_ref()).filter(is_beyond_search)
            && let Ok(own) = path::absolute(own)
        {
            let wanted = RuntimeRequirements {
                python: self.python.as_ref(),
                script: None,
            };
            if self.python.is_none() || self.finder.may_work_here(runtime, &own, wanted) {
                return Ok(ResolvedRuntime::unverified(&own));
            }
        }
        self.probe_for(runtime, name, script)
    }

    fn probe_for(
        &mut self,
        runtime: Runtime,
        name: &str,
        script: Option<&Path>,
    ) -> Result<ResolvedRuntime, String> {
        let script = script
            .filter(|script| script.exists())
            .and_then(|script| path::absolute(script).ok());
        let wanted = RuntimeRequirements {
            python: self.python.as_ref(),
            script: script.as_deref(),
        };
        let mut own = None;
        let trials = self
            .finder
            .probe_candidates(runtime, Some(name), wanted)
            .map(
                |ProbedCandidate {
                     candidate,
                     mut outcome,
                 }| {
                    if let Err(why) = &outcome {
                        debug_log(self.environment(), || {
                            format!("{} {why}", candidate.program.display())
                        });
                        let deserves_second_try = candidate.origin == CandidateOrigin::Name
                            && why.is_certain()
                            && self.may_work_in_hook_context(runtime, name, &candidate.program);
                        if deserves_second_try
                            && self
                                .finder
                                .may_work_here(runtime, &candidate.program, wanted)
                        {
                            outcome = Ok(ResolvedRuntime::unverified(&candidate.program));
                        }
                    }
                    if candidate.origin == CandidateOrigin::Name {
                        own = Some(candidate.program.clone());
                    }
                    ProbedCandidate { candidate, outcome }
                },
            );
        let found = choose(trials);
        let range = wanted
            .python
            .filter(|_| runtime == Runtime::Python)
            .map(|range| format!(" {range}"));
        let missing = || {
            format!(
                "no working {}{} was found on this machine",
                runtime.display_name(),
                range.unwrap_or_default()
            )
        };
        let found = found.ok_or_else(missing)?;
        if runtime == Runtime::Node
            && own.as_ref() != Some(&found.program)
            && let Some(folder) = found.program.parent()
        {
            // npm and npx lie beside it.
            self.finder.environment_mut().append_path(folder);
        }
        Ok(found)
    }

    /// Whether a file that fails its probe could still work in the hook's folder and with the hook's variables, as
    /// a version manager's shim or a project's own wrapper can.
    fn may_work_in_hook_context(&self, runtime: Runtime, name: &str, program: &Path) -> bool {
        let picks_version =
            |folder: &Path| VERSION_FILES.iter().any(|file| folder.join(file).exists());
        match runtime {
            Runtime::Bash | Runtime::Pwsh => false,
            Runtime::Python if self.environment().var("PYTHONHOME").is_some() => true,
            _ => {
                self.is_path(name.as_ref())
                    || program
                        .iter()
                        .any(|part| part == "shims" || part == ".volta")
                    || std::env::current_dir()
                        .is_ok_and(|folder| folder.ancestors().any(picks_version))
            }
        }
    }
}
