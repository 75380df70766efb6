//! What one hook's process did in one event, and what its host makes of that.

use std::path::PathBuf;
use std::time::Duration;

use hookwright_core::hosts::runtime::{
    Answer, HookExit, HostRuntime, Mistake, RunLimits, Verdict, find_mistake,
};
use hookwright_core::hosts::{Event, host};
use hookwright_core::model::Hook;
use hookwright_run::process::{ProcessExit, ProcessOutput};

use super::errexit::ErrexitStop;

/// How many bytes a hook may print before it is cut off.
pub const OUTPUT_CAP: usize = 8 << 20;
/// How much of each stream is kept when a hook prints more than [`OUTPUT_CAP`].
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

/// Why a hook's process did not start.
#[derive(Debug, Clone, thiserror::Error)]
pub enum StartError {
    #[error("it is not a command")]
    NotACommand,
    #[error(transparent)]
    Host(#[from] hookwright_core::hosts::runtime::CannotStart),
    #[error("{} cannot be started: {cause}", program.display())]
    Spawn { program: PathBuf, cause: String },
}

/// One run of one hook.
#[derive(Clone)]
pub struct HookExecution {
    pub limits: RunLimits,
    /// The host's time limit, or a shorter one of ours.
    pub time_limit: Duration,
    pub process: Result<ProcessOutput, StartError>,
    pub answer: Answer,
    /// Where `set -e` ended one of its scripts, if bash said so.
    pub errexit_stop: Option<ErrexitStop>,
}

impl HookExecution {
    /// Reads the process's result as the host would.
    pub(super) fn new(
        process: Result<ProcessOutput, StartError>,
        limits: RunLimits,
        time_limit: Duration,
        runtime: &dyn HostRuntime,
        event: &'static Event,
    ) -> Self {
        let mut execution = Self {
            limits,
            time_limit,
            process,
            answer: Answer::default(),
            errexit_stop: None,
        };
        execution.answer = execution.interpret(runtime, event);
        if execution.exceeded_output_cap()
            && let Ok(process) = &mut execution.process
        {
            execution.answer = Answer {
                failure: Some("it floods its output".into()),
                ..Answer::default()
            };
            for stream in [&mut process.stdout, &mut process.stderr] {
                stream.bytes.truncate(FLOOD_SAMPLE_BYTES);
                stream.bytes.shrink_to_fit();
            }
        }
        execution
    }

    fn interpret(&self, runtime: &dyn HostRuntime, event: &'static Event) -> Answer {
        let exit = match &self.process {
            Err(error) => HookExit::NotStarted(&error.to_string()),
            Ok(_) if self.timed_out() || self.exceeded_output_cap() => {
                HookExit::TimedOut(self.time_limit)
            }
            Ok(_) => self.own_exit(),
        };
        runtime.interpret(event, &self.limits, &exit)
    }

    fn own_exit(&self) -> HookExit<'_> {
        HookExit::Exited {
            code: self.exit_code(),
            stdout: self.stdout(),
            stderr: self.stderr(),
            is_held_open: self.is_held_open(),
        }
    }

    /// How the host misses what `hook` meant by this run.
    pub(super) fn mistake(&self, hook: &Hook) -> Option<Mistake> {
        let is_an_answer =
            !self.timed_out() && !self.exceeded_output_cap() && self.crash_description().is_none();
        // An entry that blocks on failure refuses with any exit code.
        let refuses_by_failing = self.limits.fails_closed && self.answer.verdict == Verdict::Block;
        if !is_an_answer || refuses_by_failing || self.limits.is_async {
            return None;
        }
        find_mistake(host(hook.host), hook.known_event()?, &self.own_exit())
    }

    /// Takes `stop` for the reason of its end, unless it refused in words: a script under `set -e` may well end
    /// with the command that does so.
    pub(super) fn with_errexit_stop(mut self, stop: Option<ErrexitStop>) -> Self {
        if self.answer.reason.is_none() || self.crash_description().is_some() {
            self.errexit_stop = stop;
        }
        self
    }

    fn process_satisfies(&self, test: impl Fn(&ProcessOutput) -> bool) -> bool {
        self.process.as_ref().is_ok_and(test)
    }

    fn process_exit(&self) -> Option<ProcessExit> {
        self.process.as_ref().ok().map(|process| process.exit)
    }

    pub fn exit_code(&self) -> Option<i32> {
        if let ProcessExit::Exited(code) = self.process_exit()? {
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
            && (self.process_exit() == Some(ProcessExit::TimedOut)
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

    /// If the hook crashed or did not start, the rest of a sentence that starts with "it".
    pub fn crash_description(&self) -> Option<String> {
        let stderr = String::from_utf8_lossy(self.stderr());
        let is_error = |line: &&str| line.to_lowercase().contains("error");
        let mut lines = stderr
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty());
        let last_line = lines
            .clone()
            .rfind(is_error)
            .or(lines.next_back())
            .map(|line| format!(": {line}"));
        match self.process.as_ref().map(|process| process.exit) {
            Err(reason) => Some(format!("does not start: {reason}")),
            Ok(ProcessExit::Signalled(signal)) => Some(format!("is ended by signal {signal}")),
            Ok(ProcessExit::TimedOut | ProcessExit::Exited(0)) => None,
            Ok(ProcessExit::Exited(code)) => {
                let is_crash = !(1..126).contains(&code)
                    || CRASH_SIGNATURES
                        .iter()
                        .any(|signature| stderr.contains(signature));
                is_crash.then(|| {
                    format!(
                        "crashes with exit code {code}{}",
                        last_line.unwrap_or_default()
                    )
                })
            }
        }
    }
}
