//! Records a run of `run`, `guard` or `heal` while tracing is on. It only listens: whatever fails here, the hook runs
//! and its answer reaches the host.

use std::cell::Cell;
use std::env;
use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::panic::{self, AssertUnwindSafe};
use std::process::{self, Command, ExitCode, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use hookwright_protocol::HostName;
use hookwright_protocol::payload::{PayloadFields, PayloadScanner};
use hookwright_run::launch::process_as_is;
use hookwright_run::process::{Relay, RelayedRun, exit_like, spawn_detached};
use hookwright_run::runtime::Environment;
use hookwright_run::state::{StateDir, file_name_for};
use jiff::Timestamp;

use super::call::HookCall;
use super::ending::{has_launcher_answered, read_end};
use super::log::RunLog;
use super::payloads::{self, Payload, PayloadStore};
use super::record::{self, OutputClosed, RunRecord, next_record_due};
use super::switch::TraceSwitch;

/// The hidden verb that copies stdin to stdout, for a stream that outlives its hook.
pub const COPY_VERB: &str = "copy-stream";
/// Set for a hook that is being recorded, so that a launcher which it starts does not record it again.
const IS_RECORDED: &str = "HOOKWRIGHT_TRACED";
/// So much of each output stream is held to work out the verdict.
const KEPT_OUTPUT_BYTES: usize = 16 << 20;
/// So much of each is stored with a payload.
const STORED_OUTPUT_BYTES: usize = 256 << 10;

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
    /// Empty unless payloads are kept.
    bytes: Vec<u8>,
}

struct Recording {
    call: HookCall,
    start: Timestamp,
    clock: Instant,
    input: Arc<Mutex<Input>>,
    environment: Environment,
    state: StateDir,
    switch: TraceSwitch,
}

impl Recording {
    fn relay(&self, mut command: Command) -> io::Result<RelayedRun> {
        command.env(IS_RECORDED, "1");
        let (shared, keeps_bytes) = (self.input.clone(), self.switch.payloads);
        let on_input = move |chunk: &[u8]| {
            let mut input = shared.lock().unwrap_or_else(PoisonError::into_inner);
            if keeps_bytes && input.bytes.len() <= payloads::MAX_INPUT_BYTES {
                input.bytes.extend_from_slice(chunk);
            }
            input.scanner.scan(chunk) || chunk.is_empty()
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
        self.input.lock().unwrap_or_else(PoisonError::into_inner)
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
        let input = self.input();
        let Some((host, mut record)) = self.new_record(input.scanner.fields.clone()) else {
            return Ok(());
        };
        let is_answered_for = has_launcher_answered(&self.state, &self.call, self.start);
        record.end = Some(read_end(
            host,
            record.event.as_deref(),
            &self.call,
            run,
            is_answered_for,
        ));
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
}
