//! The processes of one event, ready to run on any thread, and what each did.

use std::path::PathBuf;
use std::rc::Rc;
use std::thread;
use std::time::Duration;

use hookwright_run::machine::process::{Contained, Containment, Ending, Start};
use serde_json::Value;

use super::occasion::{Occasion, Stdin};
use crate::hook::Hook;
use crate::host::conduct::{Answer, Conduct, Ended, Scene, Terms};
use crate::host::{Event, Host};

/// Hosts wait for minutes by default, and nobody at a terminal does.
pub const PATIENCE: Duration = Duration::from_secs(30);
/// A longer `timeout` than this is usually meant as milliseconds.
const PATIENCE_WITH_TIMEOUT: Duration = Duration::from_secs(600);
pub const OUTPUT_CAP: usize = 8 << 20;
/// What is kept of a flood.
const SAMPLE: usize = 1 << 10;

/// How interpreters announce that a script went wrong, rather than that it chose to fail.
const WRECKAGE: [&str; 14] = [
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

pub struct Plan {
    conduct: &'static dyn Conduct,
    event: &'static Event,
    payload: Value,
    stdin: Stdin,
    folder: PathBuf,
    processes: Vec<Process>,
}

struct Process {
    start: Result<Start, String>,
    terms: Terms,
    bounds: Containment,
}

/// One hook's part in an event.
#[derive(Clone)]
pub struct Run {
    pub terms: Terms,
    /// The host's time limit, or a shorter one of ours.
    pub time_limit: Duration,
    /// The error says why it did not start.
    pub process: Result<Contained, String>,
    pub answer: Answer,
}

impl Plan {
    /// `payload` has its placeholders filled.
    pub fn new(
        host: &dyn Host,
        hooks: &[Rc<Hook>],
        occasion: &Occasion,
        payload: Value,
        scene: &Scene,
    ) -> Self {
        let conduct = host.conduct();
        let args: Vec<_> = occasion.args.iter().map(|arg| scene.fill(arg)).collect();
        let process = |hook: &Rc<Hook>| {
            let terms = conduct.terms(hook);
            let usual = if hook.handler.get("timeout").is_some() {
                PATIENCE_WITH_TIMEOUT
            } else {
                PATIENCE
            };
            let time_limit = terms.time_limit.min(occasion.patience.unwrap_or(usual));
            let linger = terms.linger.unwrap_or(time_limit);
            let command = hook
                .command
                .as_ref()
                .ok_or_else(|| "it is not a command".to_owned());
            Process {
                start: command.and_then(|command| conduct.start(hook, command, &args, scene)),
                terms,
                bounds: Containment {
                    time_limit,
                    linger,
                    output_cap: OUTPUT_CAP,
                    grace: occasion.grace,
                },
            }
        };
        let (stdin, folder) = (occasion.stdin.filled(scene), scene.project.clone());
        Self {
            conduct,
            event: occasion.event,
            payload,
            stdin,
            folder,
            processes: hooks.iter().map(process).collect(),
        }
    }

    pub fn run(&self) -> Vec<Run> {
        if self.processes.len() > 1
            && !self
                .processes
                .iter()
                .any(|process| process.terms.takes_turns)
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
            if run.code() == Some(0) {
                self.conduct.pass_on(&run.answer, &mut payload);
            }
            run
        };
        self.processes.iter().map(in_turn).collect()
    }

    fn run_one(
        &self,
        Process {
            start,
            terms,
            bounds,
        }: &Process,
        payload: &Value,
    ) -> Run {
        let process = start.as_ref().map_err(String::clone).and_then(|start| {
            let mut command = start.command();
            command.current_dir(&self.folder);
            let cannot = |error| format!("{} cannot be started: {error}", start.program.display());
            bounds
                .run(command, self.stdin.bytes(self.conduct, payload))
                .map_err(cannot)
        });
        let mut run = Run {
            terms: *terms,
            time_limit: bounds.time_limit,
            process,
            answer: Answer::default(),
        };
        run.answer = self.conduct.read(self.event, terms, &run.ended());
        if let (true, Ok(process)) = (run.floods(), &mut run.process) {
            run.answer = Answer {
                failure: Some("it floods its output".into()),
                ..Answer::default()
            };
            for stream in [&mut process.finished.stdout, &mut process.finished.stderr] {
                stream.bytes = stream.bytes[..stream.bytes.len().min(SAMPLE)].to_vec();
            }
        }
        run
    }
}

impl Run {
    fn ended(&self) -> Ended<'_> {
        match &self.process {
            Err(why) => Ended::NotStarted(why),
            Ok(_) if self.timed_out() || self.floods() => Ended::TimedOut(self.time_limit),
            Ok(_) => Ended::Exited {
                code: self.code(),
                stdout: self.stdout(),
                stderr: self.stderr(),
                is_held_open: self.is_held_open(),
            },
        }
    }

    fn has(&self, test: impl Fn(&Contained) -> bool) -> bool {
        self.process.as_ref().is_ok_and(test)
    }

    pub fn ending(&self) -> Option<Ending> {
        self.process
            .as_ref()
            .ok()
            .map(|process| process.finished.ending)
    }

    pub fn code(&self) -> Option<i32> {
        if let Ending::Exited(code) = self.ending()? {
            Some(code)
        } else {
            None
        }
    }

    pub fn stdout(&self) -> &[u8] {
        self.process
            .as_ref()
            .map_or(&[], |process| &process.finished.stdout.bytes)
    }

    pub fn stderr(&self) -> &[u8] {
        self.process
            .as_ref()
            .map_or(&[], |process| &process.finished.stderr.bytes)
    }

    pub fn elapsed(&self) -> Duration {
        self.process
            .as_ref()
            .map_or(Duration::ZERO, |process| process.finished.elapsed)
    }

    pub fn floods(&self) -> bool {
        self.has(|process| process.finished.stdout.dropped + process.finished.stderr.dropped > 0)
    }

    /// Whether a background child had one of its streams open for as long as it was waited for.
    pub fn is_held_open(&self) -> bool {
        self.has(|process| process.finished.stdout.held_open || process.finished.stderr.held_open)
    }

    /// Whether it, or a child that its host waits for, reached the time limit.
    pub fn timed_out(&self) -> bool {
        !self.floods()
            && (self.ending() == Some(Ending::TimedOut)
                || (self.is_held_open() && self.terms.linger.is_none()))
    }

    /// Whether it ended by itself, and something that it had started did not.
    pub fn left_children(&self) -> bool {
        self.has(|process| process.was_killed && process.finished.ending != Ending::TimedOut)
    }

    pub fn outlasted_sigterm(&self) -> bool {
        self.has(|process| process.was_killed && process.finished.ending == Ending::TimedOut)
    }

    /// How it went wrong, if it did not start or did not choose its own end.
    pub fn crash(&self) -> Option<String> {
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
        match self.process.as_ref().map(|process| process.finished.ending) {
            Err(why) => Some(format!("does not start: {why}")),
            Ok(Ending::Signalled(signal)) => Some(format!("is ended by signal {signal}")),
            Ok(Ending::TimedOut | Ending::Exited(0)) => None,
            Ok(Ending::Exited(code)) => (!(1..126).contains(&code)
                || WRECKAGE.iter().any(|sign| stderr.contains(sign)))
            .then(|| format!("crashes with exit code {code}{}", last.unwrap_or_default())),
        }
    }
}
