//! Records a run of `run`, `guard` or `heal` while tracing is on. It only listens: whatever fails here, the hook runs
//! and its answer reaches the host.

use std::cell::Cell;
use std::env;
use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::process::{self, Command, ExitCode, Stdio};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use hookwright_core::hosts::host;
use hookwright_core::hosts::runtime::{Answer, HookExit, RunLimits, Verdict};
use hookwright_core::hosts::transcript::{RecordedRun, RunOutcome};
use hookwright_protocol::HostName;
use hookwright_protocol::payload::{PayloadFields, PayloadScanner};
use hookwright_run::launch::process_as_is;
use hookwright_run::process::{ProcessExit, Relay, RelayedRun, exit_like, spawn_detached};
use hookwright_run::runtime::Environment;
use hookwright_run::state::{FailureRecord, StateDir, file_name_for};
use jiff::Timestamp;

use super::call::HookCall;
use super::log::RunLog;
use super::payloads::{self, Payload, PayloadStore};
use super::record::{self, OutputClosed, RunEnd, RunRecord, next_record_due};
use super::switch::TraceSwitch;
use crate::transcript::{RunResult, judge_run};

/// The hidden verb that copies stdin to stdout, for a stream that outlives its hook.
pub const COPY_VERB: &str = "copy-stream";
/// Set for a hook that is being recorded, so that a launcher which it starts does not record it again.
const IS_RECORDED: &str = "HOOKWRIGHT_TRACED";
/// So much of each output stream is held to work out the verdict.
const KEPT_OUTPUT_BYTES: usize = 16 << 20;
/// So much of each is stored with a payload.
const STORED_OUTPUT_BYTES: usize = 256 << 10;
/// How long the record waits for the payload of a hook that ended without reading it.
const PAYLOAD_TIMEOUT: Duration = Duration::from_millis(100);
/// The signals with which a host cancels a hook: `SIGHUP`, `SIGINT`, `SIGKILL` and `SIGTERM`.
const CANCELLING_SIGNALS: [i32; 4] = [1, 2, 9, 15];

/// Runs the call and records it. `args` starts with the verb. `None` if it is not to be recorded, or cannot be: nothing
/// has then been started or read.
pub fn run_recorded(args: &[OsString]) -> Option<ExitCode> {
    let environment = Environment::current();
    let state = StateDir::locate(&environment)?;
    let switch = TraceSwitch::read(&state).ok()??;
    if switch.has_expired() {
        end_tracing_in_background(&state);
        return None;
    }
    if environment.var(IS_RECORDED).is_some() || io::stdin().is_terminal() {
        return None;
    }
    let recording = Recording {
        call: HookCall::read(args, &environment)?,
        start: Timestamp::now(),
        clock: Instant::now(),
        input: Arc::default(),
        environment,
        state,
        switch,
    };
    // Anything but a plain tracer is left to a second hookwright, whose answer is then the one that the host gets.
    let as_is = args[0] == "run" && recording.call.form.is_none();
    let as_is = as_is.then(|| process_as_is(&args[1..])).flatten();
    let run = match as_is.map(|process| recording.relay(process.to_command())) {
        Some(Ok(run)) => run,
        _ => recording.relay(own_command(args)?).ok()?,
    };
    without_failing(|| recording.record_end(&run));
    Some(exit_like(run.exit))
}

/// `args` are the run's id and its start.
pub fn copy_stream(args: &[OsString]) -> ExitCode {
    let mut stdout = io::stdout().lock();
    let _ = io::copy(&mut io::stdin().lock(), &mut stdout).and_then(|_| stdout.flush());
    if let [run, start] = args
        && let Ok(start) = start.to_string_lossy().parse::<Timestamp>()
        && let Some(state) = StateDir::locate(&Environment::current())
    {
        let _ = RunLog::new(&state).append(&OutputClosed {
            version: record::VERSION,
            run: run.to_string_lossy().into_owned(),
            closed_micros: Timestamp::now().duration_since(start).as_micros() as u64,
        });
    }
    ExitCode::SUCCESS
}

/// The first hook to find that the time is up has the entries put back, without making the agent wait for that.
fn end_tracing_in_background(state: &StateDir) {
    if matches!(TraceSwitch::remove(state), Ok(true))
        && let Some(mut command) = own_command(&["trace".into(), "upkeep".into()])
    {
        command.stdin(Stdio::null()).stdout(Stdio::null());
        spawn_detached(command.stderr(Stdio::null()));
    }
}

fn own_command(args: &[OsString]) -> Option<Command> {
    let mut command = Command::new(env::current_exe().ok()?);
    command.args(args);
    Some(command)
}

/// Neither an error nor a panic of `work` reaches the host.
fn without_failing(work: impl FnOnce() -> io::Result<()>) {
    panic::set_hook(Box::new(|_| {}));
    let _ = panic::catch_unwind(AssertUnwindSafe(work));
}

/// The host's payload, as far as it has arrived.
#[derive(Default)]
struct Input {
    scanner: PayloadScanner,
    is_whole: bool,
    /// Empty unless payloads are kept.
    bytes: Vec<u8>,
}

struct Recording {
    call: HookCall,
    start: Timestamp,
    clock: Instant,
    input: Arc<(Mutex<Input>, Condvar)>,
    environment: Environment,
    state: StateDir,
    switch: TraceSwitch,
}

impl Recording {
    fn relay(&self, mut command: Command) -> io::Result<RelayedRun> {
        command.env(IS_RECORDED, "1");
        let (shared, keeps_bytes) = (self.input.clone(), self.switch.payloads);
        let on_input = move |chunk: &[u8]| {
            let mut input = shared.0.lock().unwrap_or_else(PoisonError::into_inner);
            input.is_whole = input.scanner.scan(chunk) || chunk.is_empty();
            if keeps_bytes && input.bytes.len() <= payloads::MAX_INPUT_BYTES {
                input.bytes.extend_from_slice(chunk);
            }
            shared.1.notify_one();
        };
        // If the host kills the launcher, these records are all that shows how long the hook ran.
        let due = Cell::new(0);
        let on_tick = || {
            if self.micros() >= due.get() {
                due.set(next_record_due(self.micros()));
                without_failing(|| self.record_progress());
            }
        };
        let relay = Relay {
            command,
            on_input: Box::new(on_input),
            on_tick: &on_tick,
            copier: &|| {
                own_command(&[
                    COPY_VERB.into(),
                    self.run_id().into(),
                    self.start.to_string().into(),
                ])
            },
            kept_bytes: KEPT_OUTPUT_BYTES,
        };
        relay.run()
    }

    fn run_id(&self) -> String {
        let unique = format!("{} {}", self.start.as_microsecond(), process::id());
        file_name_for(&unique)[8..].into()
    }

    fn micros(&self) -> u64 {
        self.clock.elapsed().as_micros() as u64
    }

    fn input(&self) -> MutexGuard<'_, Input> {
        self.input.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `None` for a host that is not being traced.
    fn new_record(&self, fields: PayloadFields) -> Option<(HostName, RunRecord)> {
        let is_set = |name: &str| self.environment.var(name).is_some();
        let host = fields.running_host(Some(self.call.host), &is_set);
        let record = RunRecord {
            version: record::VERSION,
            run: self.run_id(),
            start: self.start.as_microsecond(),
            micros: self.micros(),
            host: host.as_str().into(),
            keys: self.call.keys.clone(),
            form: self.call.form.clone(),
            plugin_root: self.call.plugin_root.clone(),
            project: self.call.project.clone(),
            event: fields.event,
            tool: fields.tool,
            call: fields.call,
            session: fields.session,
            end: None,
            closed_micros: None,
        };
        self.switch.covers(host).then_some((host, record))
    }

    fn record_progress(&self) -> io::Result<()> {
        let fields = self.input().scanner.fields.clone();
        match self.new_record(fields) {
            Some((_, record)) => RunLog::new(&self.state).append(&record),
            None => Ok(()),
        }
    }

    fn record_end(&self, run: &RelayedRun) -> io::Result<()> {
        let waited = self
            .input
            .1
            .wait_timeout_while(self.input(), PAYLOAD_TIMEOUT, |it| !it.is_whole);
        let (input, _) = waited.unwrap_or_else(PoisonError::into_inner);
        let Some((host, mut record)) = self.new_record(input.scanner.fields.clone()) else {
            return Ok(());
        };
        record.end = Some(self.read_end(host, record.event.as_deref(), run));
        if self.switch.payloads && input.bytes.len() <= payloads::MAX_INPUT_BYTES {
            let stored = |bytes: &[u8]| {
                String::from_utf8_lossy(&bytes[..bytes.len().min(STORED_OUTPUT_BYTES)]).into_owned()
            };
            let payload = Payload {
                version: payloads::VERSION,
                stdin: String::from_utf8_lossy(&input.bytes).into_owned(),
                stdout: stored(&run.stdout),
                stderr: stored(&run.stderr),
            };
            let _ = PayloadStore::new(&self.state).save(&record.run, &payload);
        }
        RunLog::new(&self.state).append(&record)
    }

    fn read_end(&self, host_name: HostName, event: Option<&str>, run: &RelayedRun) -> RunEnd {
        let code = match run.exit {
            ProcessExit::Exited(code) => Some(code),
            _ => None,
        };
        let exit = HookExit::Exited {
            code,
            stdout: &run.stdout,
            stderr: &run.stderr,
            is_held_open: run.is_held_open,
        };
        let known_event = event.and_then(|name| host_name.spec().event(name));
        let runtime = host(host_name).runtime();
        let answer = known_event.map(|it| runtime.interpret(it, &RunLimits::default(), &exit));
        let result = match (run.exit, &answer) {
            (ProcessExit::Signalled(signal), _) if CANCELLING_SIGNALS.contains(&signal) => {
                RunResult::Inconclusive
            }
            _ if self.has_launcher_answered() => RunResult::Failed,
            (_, None) => RunResult::Inconclusive,
            (_, Some(answer)) => judge_run(RecordedRun {
                event: event.unwrap_or_default().into(),
                name: self.call.text.clone(),
                outcome: outcome_of(answer),
                exit_code: code,
                message: String::from_utf8_lossy(&run.stderr).into_owned(),
                output: String::from_utf8_lossy(run.stdout.trim_ascii()).into_owned(),
                ..RecordedRun::default()
            }),
        };
        let answer = answer.unwrap_or_default();
        RunEnd {
            exit: code,
            verdict: answer.verdict,
            result,
            ends_turn: answer.ends_turn,
            held_open: run.is_held_open,
        }
    }

    /// Whether the hook failed, and the launcher gave the host a neutral answer in its place.
    fn has_launcher_answered(&self) -> bool {
        let since = self.start.as_second() as u64;
        let failures = || self.state.failures();
        self.call.form.is_some()
            && failures().iter().any(|failure| {
                failure.last >= since
                    && failure.command == FailureRecord::label_for(&self.call.text)
                    && (failure.plugin.is_none()
                        || failure.plugin.as_deref().map(Path::new)
                            == self.call.plugin_root.as_deref())
            })
    }
}

fn outcome_of(answer: &Answer) -> RunOutcome {
    if answer.bad_output.is_some() && answer.verdict != Verdict::Block {
        RunOutcome::BadOutput
    } else if answer.failure.is_some() {
        RunOutcome::Failed
    } else if answer.verdict == Verdict::Block {
        RunOutcome::Blocked
    } else {
        RunOutcome::Succeeded
    }
}
