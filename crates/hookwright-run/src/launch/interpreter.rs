//! Chooses a hook's interpreter: the one that it would get without the launcher, unless that one does not work.

use std::ffi::OsString;
use std::path::{self, Path, PathBuf};

use hookwright_protocol::{Runtime, program_name};

use super::debug::debug_log;
use super::error::PlanError;
use super::plan::Planner;
use super::{powershell, script_argument};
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
    /// The result has an `arg0` only if it is that very interpreter.
    pub(super) fn plan_interpreter(
        &mut self,
        name: &str,
        args: Vec<OsString>,
        script: Option<&Path>,
    ) -> Result<ProcessSpec, PlanError> {
        let named = self.look_up(name.as_ref());
        let Some(runtime) = self.runtime_for_name(name) else {
            let program =
                self.find_program(name.as_ref())
                    .or_else(|error| match &*program_name(name) {
                        "sh" => Ok("/bin/sh".into()),
                        bare => self.find_program(bare.as_ref()).map_err(|_| error),
                    })?;
            let name = named.map(|_| name.into());
            return Ok(ProcessSpec {
                arg0: name,
                args,
                ..ProcessSpec::new(program, self.environment().clone())
            });
        };
        let resolved = self.resolve_runtime(runtime, name, script)?;
        if named
            .is_some_and(|named| path::absolute(named).is_ok_and(|named| named == resolved.program))
        {
            // A bare `py` goes by the script's first line and the virtual environment, which `-3` would override.
            let spec = self.plan_runtime(
                runtime,
                name,
                ResolvedRuntime {
                    args: Vec::new(),
                    ..resolved
                },
                args,
            );
            return Ok(ProcessSpec {
                arg0: Some(name.into()),
                ..spec
            });
        }
        Ok(self.plan_runtime(runtime, name, resolved, args))
    }

    /// Starts a script that names no interpreter, where `name` is the launcher's own choice.
    pub(super) fn plan_default_interpreter(
        &mut self,
        name: &str,
        args: Vec<OsString>,
        script: &Path,
    ) -> Result<ProcessSpec, PlanError> {
        let Some(runtime) = self.runtime_for_name(name) else {
            return self.plan_interpreter(name, args, Some(script));
        };
        let resolved = self.probe_for(runtime, name, Some(script))?;
        Ok(self.plan_runtime(runtime, name, resolved, args))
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
        mut resolved: ResolvedRuntime,
        mut args: Vec<OsString>,
    ) -> ProcessSpec {
        let has_selector = program_name(name) == "py"
            && args
                .first()
                .is_some_and(|arg| script_argument::is_python_selector(arg));
        if has_selector && program_name(&resolved.program.to_string_lossy()) == "py" {
            resolved.args.clear();
        } else if has_selector {
            args.remove(0);
        }
        if runtime == Runtime::Pwsh {
            self.finder
                .environment_mut()
                .set("PSExecutionPolicyPreference", "Bypass");
            powershell::disambiguate_bare_operand(
                name,
                &resolved.program.to_string_lossy(),
                &mut args,
            );
            powershell::keep_exit_code(&mut args);
        }
        let mut spec = ProcessSpec::new(&resolved.program, self.environment().clone());
        spec.push_args(&resolved.args);
        spec.push_args(args);
        spec
    }

    /// The runtime that `name` asks for, unless it does not work; otherwise the best one that does.
    pub(super) fn resolve_runtime(
        &mut self,
        runtime: Runtime,
        name: &str,
        script: Option<&Path>,
    ) -> Result<ResolvedRuntime, PlanError> {
        if self.hook.options.fast_start
            && let Some(resolved) = self.runtime_behind_shim(runtime, name)
        {
            return Ok(resolved);
        }
        // An entry of PATH such as `venv/bin` or `~/bin` is never searched for a stand-in, but the shell would take
        // the hook's own runtime from it.
        let is_beyond_search = |named: &PathBuf| {
            named.is_relative()
                || (!self.on_windows() && self.finder.on_path(name).as_ref() != Some(named))
        };
        if !self.is_path(name.as_ref())
            && self.finder.configured(runtime).is_none()
            && let Some(named) = self.look_up(name.as_ref()).filter(is_beyond_search)
            && let Ok(named) = path::absolute(named)
        {
            let requirements = RuntimeRequirements {
                python: self.python.as_ref(),
                script: None,
            };
            if self.python.is_none() || self.finder.may_work_here(runtime, &named, requirements) {
                return Ok(ResolvedRuntime::unverified(&named));
            }
        }
        self.probe_for(runtime, name, script)
    }

    fn probe_for(
        &mut self,
        runtime: Runtime,
        name: &str,
        script: Option<&Path>,
    ) -> Result<ResolvedRuntime, PlanError> {
        let script = script
            .filter(|script| script.exists())
            .and_then(|script| path::absolute(script).ok());
        let requirements = RuntimeRequirements {
            python: self.python.as_ref(),
            script: script.as_deref(),
        };
        let mut named = None;
        let candidates = self
            .finder
            .probe_candidates(runtime, Some(name), requirements)
            .map(|probed| {
                if probed.candidate.origin == CandidateOrigin::Name {
                    named = Some(probed.candidate.program.clone());
                }
                self.retry_in_hook_context(probed, runtime, name, requirements)
            });
        let resolved = choose(candidates).ok_or_else(|| match requirements.python {
            Some(range) if runtime == Runtime::Python => PlanError::NoPythonInRange(range.clone()),
            _ => PlanError::NoRuntime(runtime),
        })?;
        if runtime == Runtime::Node
            && named.as_ref() != Some(&resolved.program)
            && let Some(folder) = resolved.program.parent()
        {
            // npm and npx lie beside it.
            self.finder.environment_mut().append_path(folder);
        }
        Ok(resolved)
    }

    /// Gives the interpreter that the hook names a second probe, in the hook's folder and with its variables.
    fn retry_in_hook_context(
        &self,
        mut probed: ProbedCandidate,
        runtime: Runtime,
        name: &str,
        requirements: RuntimeRequirements,
    ) -> ProbedCandidate {
        let Err(failure) = &probed.outcome else {
            return probed;
        };
        let program = &probed.candidate.program;
        debug_log(self.environment(), || {
            format!("{} {failure}", program.display())
        });
        if probed.candidate.origin == CandidateOrigin::Name
            && failure.is_certain()
            && self.may_work_in_hook_context(runtime, name, program)
            && self.finder.may_work_here(runtime, program, requirements)
        {
            probed.outcome = Ok(ResolvedRuntime::unverified(program));
        }
        probed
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
