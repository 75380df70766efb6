//! The processes of one event, ready to run on any thread.

use std::panic::resume_unwind;
use std::path::PathBuf;
use std::rc::Rc;
use std::thread;
use std::time::Duration;

use hookwright_core::analysis::Analysis;
use hookwright_core::hosts::runtime::{HostRuntime, RunLimits, SessionDirs};
use hookwright_core::hosts::{Event, Host};
use hookwright_core::model::Hook;
use hookwright_run::process::{
    BoundedCommand, Cleanup, ProcessExit, ProcessInput, ProcessOutput, ProcessSpec,
};
use serde_json::Value;

use super::errexit::ErrexitPlan;
use super::event_input::{EventInput, Stdin};
use super::execution::{HookExecution, OUTPUT_CAP, StartError};
use super::tree;

/// The limit for a hook that declares no timeout. Hosts wait for minutes, which is too long at a terminal.
pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
/// A longer `timeout` than this is usually meant as milliseconds.
const MAX_DECLARED_TIMEOUT: Duration = Duration::from_secs(600);

pub struct EventPlan {
    runtime: &'static dyn HostRuntime,
    event: &'static Event,
    payload: Value,
    stdin: Stdin,
    session_dir: PathBuf,
    processes: Vec<PlannedProcess>,
}

struct PlannedProcess {
    /// As the hook's file spells it.
    event: &'static Event,
    working_dir: PathBuf,
    spec: Result<ProcessSpec, StartError>,
    limits: RunLimits,
    time_limit: Duration,
    linger: Duration,
    grace: Option<Duration>,
    errexit: Option<ErrexitPlan>,
}

impl EventPlan {
    /// `payload` has its placeholders filled. `analyses` has an item for each of `hooks`.
    pub fn new(
        host: &dyn Host,
        hooks: &[Rc<Hook>],
        analyses: &[Option<Rc<Analysis>>],
        input: &EventInput,
        payload: Value,
        dirs: &SessionDirs,
    ) -> Self {
        let runtime = host.runtime();
        let args: Vec<_> = input
            .args
            .iter()
            .map(|arg| dirs.expand_placeholders(arg))
            .collect();
        let process = |(hook, analysis): (&Rc<Hook>, &Option<Rc<Analysis>>)| {
            let limits = runtime.run_limits(hook);
            let default_limit = if hook.handler.timeout.is_some() {
                MAX_DECLARED_TIMEOUT
            } else {
                DEFAULT_TIMEOUT
            };
            let time_limit = limits
                .time_limit
                .min(input.timeout.unwrap_or(default_limit));
            let linger = limits.linger.unwrap_or(time_limit);
            let spec = match &hook.command {
                Some(command) => runtime
                    .process_spec(hook, command, &args, dirs)
                    .map_err(StartError::Host),
                None => Err(StartError::NotACommand),
            };
            PlannedProcess {
                event: hook.known_event().unwrap_or(input.event),
                working_dir: runtime.working_dir(hook, dirs),
                spec,
                limits,
                time_limit,
                linger,
                grace: input.grace_period,
                errexit: analysis.as_deref().and_then(ErrexitPlan::new),
            }
        };
        Self {
            runtime,
            event: input.event,
            payload,
            stdin: input.stdin.fill_placeholders(dirs),
            session_dir: dirs.session.clone(),
            processes: hooks.iter().zip(analyses).map(process).collect(),
        }
    }

    /// Runs the hooks, and returns their results in the same order, as far as the host gets.
    pub fn run(&self) -> Vec<HookExecution> {
        let is_sequential = self
            .processes
            .iter()
            .any(|process| process.limits.is_sequential);
        if self.processes.len() > 1 && !is_sequential {
            self.run_in_parallel()
        } else {
            self.run_in_sequence()
        }
    }

    fn run_in_parallel(&self) -> Vec<HookExecution> {
        thread::scope(|scope| {
            let threads: Vec<_> = self
                .processes
                .iter()
                .map(|process| scope.spawn(|| self.run_one(process, &self.payload)))
                .collect();
            threads
                .into_iter()
                .map(|thread| thread.join().unwrap_or_else(|panic| resume_unwind(panic)))
                .collect()
        })
    }

    /// Each hook gets the payload as the hooks before it have changed it.
    fn run_in_sequence(&self) -> Vec<HookExecution> {
        let mut payload = self.payload.clone();
        let mut executions = Vec::new();
        for process in &self.processes {
            let execution = self.run_one(process, &payload);
            if execution.exit_code() == Some(0) {
                self.runtime
                    .update_payload(self.event, &execution.answer, &mut payload);
            }
            let is_last = execution.answer.skips_later_hooks;
            executions.push(execution);
            if is_last {
                break;
            }
        }
        executions
    }

    fn run_one(&self, planned: &PlannedProcess, payload: &Value) -> HookExecution {
        let payload = &self
            .runtime
            .respell_payload(payload, self.event, planned.event);
        let mut spec = planned.spec.clone();
        let mut watch = None;
        if let (Ok(spec), Some(errexit)) = (&mut spec, &planned.errexit) {
            watch = errexit.watch(&self.session_dir, &mut spec.environment);
        }
        let process = spec.and_then(|spec| self.run_process(&spec, planned, payload));
        let errexit_stop = match (watch, process.as_ref().map(|process| process.exit)) {
            (Some(watch), Ok(ProcessExit::Exited(code))) => watch.finish(code),
            _ => None,
        };
        HookExecution::new(
            process,
            planned.limits,
            planned.time_limit,
            self.runtime,
            planned.event,
        )
        .with_errexit_stop(errexit_stop)
    }

    fn run_process(
        &self,
        spec: &ProcessSpec,
        planned: &PlannedProcess,
        payload: &Value,
    ) -> Result<ProcessOutput, StartError> {
        if let Some(script) = self.runtime.script_made_executable(spec) {
            tree::make_executable(&planned.working_dir.join(script));
        }
        let mut command = spec.to_command();
        command.current_dir(&planned.working_dir);
        BoundedCommand::new(command)
            .input(ProcessInput::Bytes(self.stdin.bytes(self.runtime, payload)))
            .time_limit(Some(planned.time_limit))
            .linger(planned.linger)
            .output_cap(OUTPUT_CAP)
            .cleanup(Cleanup::Always {
                grace: planned.grace,
            })
            .run()
            .map_err(|error| StartError::Spawn {
                program: spec.program.clone(),
                cause: error.to_string(),
            })
    }
}
