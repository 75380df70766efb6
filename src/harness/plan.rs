//! The processes of one event, ready to run on any thread, and what each did.

use std::path::PathBuf;
use std::rc::Rc;
use std::thread;
use std::time::Duration;

use hookwright_core::hosts::runtime::{Answer, HookExit, HostRuntime, RunLimits, SessionDirs};
use hookwright_core::hosts::{Event, Host};
use hookwright_core::model::Hook;
use hookwright_run::process::{
    BoundedCommand, Cleanup, ProcessExit, ProcessInput, ProcessOutput, ProcessSpec,
};
use serde_json::Value;

use super::event_input::{EventInput, Stdin};

/// Hosts wait for minutes by default, and nobody at a terminal does.
pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
/// A longer `timeout` than this is usually meant as milliseconds.
const MAX_DECLARED_TIMEOUT: Duration = Duration::from_secs(600);
pub const OUTPUT_CAP: usize = 8 << 20;
/// What is kept of a flood.
const FLOOD_SAMPLE_BYTES: usize = 1 << 10;

/// How interpreters announce that a script went wrong, rather than that it chose to fail.
const CRASH_SIGNATURES: [&str; 14] = [
    "Traceback (most recent call last)",
    "SyntaxError",
    "\n    at ",
    "panicked at",
    "unbound variable",
    "parameter not set",
    "yntax error",
    "Bad substitution",
    "jq: error",
    "parse error",
    "can't open file",
    ": cannot open ",
    ": command not found",
    ": not found",
];

pub struct EventPlan {
    host_runtime: &'static dyn HostRuntime,
    event: &'static Event,
    payload: Value,
    stdin: Stdin,
    working_dir: PathBuf,
    processes: Vec<PlannedProcess>,
}

struct PlannedProcess {
    start: Result<ProcessSpec, String>,
    limits: RunLimits,
    time_limit: Duration,
    linger: Duration,
    grace: Option<Duration>,
}

/// One hook's part in an event.
#[derive(Clone)]
pub struct HookExecution {
    pub limits: RunLimits,
    /// The host's time limit, or a shorter one of ours.
    pub time_limit: Duration,
    /// The error says why it did not start.
    pub process: Result<ProcessOutput, String>,
    pub answer: Answer,
}

impl EventPlan {
    /// `payload` has its placeholders filled.
    pub fn new(
        host: &dyn Host,
        hooks: &[Rc<Hook>],
        occasion: &EventInput,
        payload: Value,
        scene: &SessionDirs,
    ) -> Self {
        let conduct = host.runtime();
        let args: Vec<_> = occasion
            .args
            .iter()
            .map(|arg| scene.expand_placeholders(arg))
            .collect();
        let process = |hook: &Rc<Hook>| {
            let terms = conduct.run_limits(hook);
            let usual = if hook.handler.get("timeout").is_some() {
                MAX_DECLARED_TIMEOUT
            } else {
                DEFAULT_TIMEOUT
            };
            let time_limit = terms.time_limit.min(occasion.timeout.unwrap_or(usual));
            let linger = terms.linger.unwrap_or(time_limit);
            let command = hook
                .command
                .as_ref()
                .ok_or_else(|| "it is not a command".to_owned());
            PlannedProcess {
                start: command
                    .and_then(|command| conduct.process_spec(hook, command, &args, scene)),
                limits: terms,
                time_limit,
                linger,
                grace: occasion.grace_period,
            }
        };
        let (stdin, folder) = (
            occasion.stdin.fill_placeholders(scene),
            scene.project.clone(),
        );
        Self {
            host_runtime: conduct,
            event: occasion.event,
            payload,
            stdin,
            working_dir: folder,
            processes: hooks.iter().map(process).collect(),
        }
    }

    pub fn run(&self) -> Vec<HookExecution> {
        if self.processes.len() > 1
            && !self
                .processes
                .iter()
                .any(|process| process.limits.is_sequential)
        {
            return thread::scope(|scope| {
                let threads = self
                    .processes
                    .iter()
                    .map(|one| scope.spawn(|| self.run_one(one, &self.payload)));
                let joined = threads
                    .collect::<Vec<_>>()
                    .into_iter()
                    .map(|thread| thread.join());
                joined
                    .map(|run| run.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                    .collect()
            });
        }
        let mut payload = self.payload.clone();
        let in_turn = |process| {
            let run = self.run_one(process, &payload);
            if run.exit_code() == Some(0) {
                self.host_runtime.update_payload(&run.answer, &mut payload);
            }
            run
        };
        self.processes.iter().map(in_turn).collect()
    }

    fn run_one(
        &self,
        PlannedProcess {
            start,
            limits: terms,
            time_limit,
            linger,
            grace,
        }: &PlannedProcess,
        payload: &Value,
    ) -> HookExecution {
        let process = start.as_ref().map_err(String::clone).and_then(|start| {
            let mut command = start.to_command();
            command.current_dir(&self.working_dir);
            let cannot = |error| format!("{} cannot be started: {error}", start.program.display());
            BoundedCommand::new(command)
                .input(ProcessInput::Bytes(
                    self.stdin.bytes(self.host_runtime, payload),
                ))
                .time_limit(Some(*time_limit))
                .linger(*linger)
                .output_cap(OUTPUT_CAP)
                .cleanup(Cleanup::Always { grace: *grace })
                .run()
                .map_err(cannot)
        });
        let mut run = HookExecution {
            limits: *terms,
            time_limit: *time_limit,
            process,
            answer: Answer::default(),
        };
        run.answer = self.host_runtime.interpret(self.event, terms, &run.ended());
        if let (true, Ok(process)) = (run.exceeded_output_cap(), &mut run.process) {
            run.answer = Answer {
                failure: Some("it floods its output".into()),
                ..Answer::default()
            };
            for stream in [&mut process.stdout, &mut process.stderr] {
                stream.bytes = stream.bytes[..stream.bytes.len().min(FLOOD_SAMPLE_BYTES)].to_vec();
            }
        }
        run
    }
}

impl HookExecution {
    fn ended(&self) -> HookExit<'_> {
        match &self.process {
            Err(why) => HookExit::NotStarted(why),
            Ok(_) if self.timed_out() || self.exceeded_output_cap() => {
                HookExit::TimedOut(self.time_limit)
            }
            Ok(_) => HookExit::Exited {
                code: self.exit_code(),
                stdout: self.stdout(),
                stderr: self.stderr(),
                is_held_open: self.is_held_open(),
            },
        }
    }

    fn process_satisfies(&self, test: impl Fn(&ProcessOutput) -> bool) -> bool {
        self.process.as_ref().is_ok_and(test)
    }

    pub fn ending(&self) -> Option<ProcessExit> {
        self.process.as_ref().ok().map(|process| process.exit)
    }

    pub fn exit_code(&self) -> Option<i32> {
        if let ProcessExit::Exited(code) = self.ending()? {
            Some(code)
        } else {
            None
        }
    }

    pub fn stdout(&self) -> &[u8] {
        self.process
            .as_ref()
            .map_or(&[], |process| &process.stdout.bytes)
    }

    pub fn stderr(&self) -> &[u8] {
        self.process
            .as_ref()
            .map_or(&[], |process| &process.stderr.bytes)
    }

    pub fn elapsed(&self) -> Duration {
        self.process
            .as_ref()
            .map_or(Duration::ZERO, |process| process.elapsed)
    }

    pub fn exceeded_output_cap(&self) -> bool {
        self.process_satisfies(|process| process.stdout.dropped + process.stderr.dropped > 0)
    }

    /// Whether a background child had one of its streams open for as long as it was waited for.
    pub fn is_held_open(&self) -> bool {
        self.process_satisfies(|process| process.stdout.held_open || process.stderr.held_open)
    }

    /// Whether it, or a child that its host waits for, reached the time limit.
    pub fn timed_out(&self) -> bool {
        !self.exceeded_output_cap()
            && (self.ending() == Some(ProcessExit::TimedOut)
                || (self.is_held_open() && self.limits.linger.is_none()))
    }

    /// Whether it ended by itself, and something that it had started did not.
    pub fn left_children(&self) -> bool {
        self.process_satisfies(|process| {
            process.was_killed && process.exit != ProcessExit::TimedOut
        })
    }

    pub fn outlasted_sigterm(&self) -> bool {
        self.process_satisfies(|process| {
            process.was_killed && process.exit == ProcessExit::TimedOut
        })
    }

    /// How it went wrong, if it did not start or did not choose its own end.
    pub fn crash_description(&self) -> Option<String> {
        let stderr = String::from_utf8_lossy(self.stderr());
        let is_error = |line: &&str| line.to_lowercase().contains("error");
        let mut lines = stderr
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty());
        let last = lines
            .clone()
            .rfind(is_error)
            .or(lines.next_back())
            .map(|line| format!(": {line}"));
        match self.process.as_ref().map(|process| process.exit) {
            Err(why) => Some(format!("does not start: {why}")),
            Ok(ProcessExit::Signalled(signal)) => Some(format!("is ended by signal {signal}")),
            Ok(ProcessExit::TimedOut | ProcessExit::Exited(0)) => None,
            Ok(ProcessExit::Exited(code)) => (!(1..126).contains(&code)
                || CRASH_SIGNATURES.iter().any(|sign| stderr.contains(sign)))
            .then(|| format!("crashes with exit code {code}{}", last.unwrap_or_default())),
        }
    }
}
