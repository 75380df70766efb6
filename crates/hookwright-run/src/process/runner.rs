//! Runs a process within a time limit and an output cap. Probes, monitored hooks and hooks under test all start here.

use std::io::{self, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};

use super::capture::{Capture, CapturedStream, small_thread};
use super::exit::ProcessExit;
use super::system::{self, ProcessTree, Watchdog};

/// How long output may trail the exit, as it does behind `exec > >(tee log)`.
const DEFAULT_LINGER: Duration = Duration::from_millis(200);
const DEFAULT_OUTPUT_CAP: usize = 128 << 20;
/// How long a killed process is waited for. One that is stuck in the kernel is left behind.
const KILL_TIMEOUT: Duration = Duration::from_secs(2);
/// How long a contained process has to end by itself before it is killed.
const GRACE_PERIOD: Duration = Duration::from_millis(300);
/// How often a contained process is checked for a flood, and a dying one for its end.
const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// What a process reads.
pub enum ProcessInput {
    Null,
    Inherited,
    Bytes(Vec<u8>),
    /// Written by this function, on a thread of its own; the pipe closes when it is dropped.
    Streamed(Box<dyn FnOnce(ChildStdin) + Send>),
}

/// When a process, and all that it started, is ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cleanup {
    /// They are killed at the time limit. Children that the process leaves behind on exit live on.
    OnTimeout,
    /// The same, and they are also killed if this process dies first. On Unix that costs one more process.
    OnTimeoutOrParentDeath,
    /// The same once the process has run for this long, so that one which ends sooner is spared that cost.
    OnTimeoutOrParentDeathAfter(Duration),
    /// For a process under test. It is also cut off when it passes the output cap, and no child outlives the run.
    Always {
        /// How long it may take to end once it has been sent `SIGTERM`; by default 300 ms.
        grace: Option<Duration>,
    },
}

/// What a bounded process did.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ProcessOutput {
    /// A process that is cut off at the output cap ends in `TimedOut` too, with bytes dropped.
    pub exit: ProcessExit,
    pub stdout: CapturedStream,
    pub stderr: CapturedStream,
    pub process_id: u32,
    /// From the start to the exit or the time limit.
    pub elapsed: Duration,
    /// How long its streams stayed open after its exit.
    pub lingered: Duration,
    /// Whether it, or something that it had started, had to be killed.
    pub was_killed: bool,
    /// Whether it was killed while it waited for the processor or the disk, and so was merely slow.
    pub was_busy: bool,
}

/// A command and its limits.
///
/// By default it reads nothing, has no time limit, keeps 128 MiB of each stream, waits 200 ms for streams that stay
/// open, and dies with this process.
pub struct BoundedCommand {
    command: Command,
    input: ProcessInput,
    limits: Limits,
}

struct Limits {
    time_limit: Duration,
    linger: Duration,
    output_cap: usize,
    cleanup: Cleanup,
}

impl BoundedCommand {
    pub fn new(command: Command) -> BoundedCommand {
        BoundedCommand {
            command,
            input: ProcessInput::Null,
            limits: Limits {
                time_limit: Duration::MAX,
                linger: DEFAULT_LINGER,
                output_cap: DEFAULT_OUTPUT_CAP,
                cleanup: Cleanup::OnTimeoutOrParentDeath,
            },
        }
    }

    pub fn input(mut self, input: ProcessInput) -> BoundedCommand {
        self.input = input;
        self
    }

    pub fn time_limit(mut self, time_limit: Option<Duration>) -> BoundedCommand {
        self.limits.time_limit = time_limit.unwrap_or(Duration::MAX);
        self
    }

    /// Waits this long after the exit for a background child to close the streams. Under [`Cleanup::Always`] the wait
    /// also ends at the time limit, but lasts at least 300 ms.
    pub fn linger(mut self, linger: Duration) -> BoundedCommand {
        self.limits.linger = linger;
        self
    }

    /// Keeps this many bytes of each stream. The rest is read and dropped, so the process never blocks on it.
    pub fn output_cap(mut self, output_cap: usize) -> BoundedCommand {
        self.limits.output_cap = output_cap;
        self
    }

    pub fn cleanup(mut self, cleanup: Cleanup) -> BoundedCommand {
        self.limits.cleanup = cleanup;
        self
    }

    /// An error means that the process did not start.
    pub fn run(self) -> io::Result<ProcessOutput> {
        Running::start(self).map(Running::finish)
    }
}

/// Asks a program a quick question, such as its version: it reads nothing, and `output_cap` bytes of each stream are kept.
pub fn run_with_timeout(
    command: Command,
    time_limit: Duration,
    output_cap: usize,
) -> io::Result<ProcessOutput> {
    let mut bounded = BoundedCommand::new(command)
        .time_limit(Some(time_limit))
        .output_cap(output_cap)
        .cleanup(Cleanup::OnTimeout);
    if cfg!(unix) {
        // A wrapper script that leaves a daemon behind must not delay the answer.
        bounded = bounded.linger(Duration::ZERO);
    }
    bounded.run()
}

/// A process that has started, and what watches it.
struct Running {
    limits: Limits,
    process_id: u32,
    started: Instant,
    exit: Receiver<ProcessExit>,
    stdout: Capture,
    stderr: Capture,
    tree: ProcessTree,
    watchdog: Option<Watchdog>,
}

impl Running {
    fn start(bounded: BoundedCommand) -> io::Result<Running> {
        let BoundedCommand {
            mut command,
            input,
            limits,
        } = bounded;
        // The threads come first, so that a lack of them is an error before anything has started.
        let (stdout, stdout_pipe) = Capture::open(limits.output_cap)?;
        let (stderr, stderr_pipe) = Capture::open(limits.output_cap)?;
        let (stdin, writer) = match input {
            ProcessInput::Null => (Stdio::null(), None),
            ProcessInput::Inherited => (Stdio::inherit(), None),
            ProcessInput::Bytes(bytes) => {
                let write = move |mut pipe: ChildStdin| drop(pipe.write_all(&bytes));
                (Stdio::piped(), Some(spawn_worker(write)?))
            }
            ProcessInput::Streamed(write) => (Stdio::piped(), Some(spawn_worker(write)?)),
        };
        let (exit_sender, exit) = mpsc::channel();
        let waiter = spawn_worker(move |mut child: Child| {
            let status = child.wait();
            let _ =
                exit_sender.send(status.map_or(ProcessExit::Exited(1), system::exit_from_status));
        })?;
        let mut watchdog =
            (limits.cleanup == Cleanup::OnTimeoutOrParentDeath).then(Watchdog::start);

        command.stdin(stdin).stdout(stdout_pipe).stderr(stderr_pipe);
        let (mut child, tree) = ProcessTree::spawn(&mut command)?;
        let started = Instant::now();
        if let Some(watchdog) = &mut watchdog {
            watchdog.watch(&tree);
        }
        // The command holds this process's copies of the pipes' writing ends.
        drop(command);
        if let Some(writer) = writer
            && let Some(pipe) = child.stdin.take()
        {
            let _ = writer.send(pipe);
        }
        let process_id = child.id();
        let _ = waiter.send(child);
        Ok(Running {
            limits,
            process_id,
            started,
            exit,
            stdout,
            stderr,
            tree,
            watchdog,
        })
    }

    fn finish(mut self) -> ProcessOutput {
        let exit = self.wait();
        let elapsed = self.started.elapsed();
        let mut was_busy = false;
        let mut was_killed = false;
        if exit == ProcessExit::TimedOut {
            if let Cleanup::Always { grace } = self.limits.cleanup {
                self.tree.terminate();
                was_killed = kill_after(&self.tree, grace.unwrap_or(GRACE_PERIOD));
            } else {
                was_busy = !self.has_overflowed() && self.tree.is_busy();
                self.tree.kill();
                was_killed = true;
            }
            let _ = self.exit.recv_timeout(KILL_TIMEOUT);
        }

        #[allow(
            clippy::drop_non_drop,
            reason = "only the watchdog for Windows is empty"
        )]
        drop(self.watchdog);
        let mut linger = self.limits.linger;
        let tree_to_end = if self.limits.is_contained() {
            let time_left = self.limits.time_limit.saturating_sub(elapsed);
            linger = linger.min(time_left).max(GRACE_PERIOD);
            Some(self.tree)
        } else {
            // From here on, a signal to this process no longer goes to the children that are left.
            drop(self.tree);
            None
        };
        let ended = Instant::now();
        let stdout = self.stdout.finish(ended + linger);
        let stderr = self.stderr.finish(ended + linger);
        let lingered = ended.elapsed();
        if let Some(tree) = tree_to_end {
            was_killed |= kill_after(&tree, GRACE_PERIOD);
        }
        ProcessOutput {
            exit,
            stdout,
            stderr,
            process_id: self.process_id,
            elapsed,
            lingered,
            was_killed,
            was_busy,
        }
    }

    /// Gives `TimedOut` for a process that is still running and has to be ended.
    fn wait(&mut self) -> ProcessExit {
        let time_limit = self.limits.time_limit;
        if let Cleanup::OnTimeoutOrParentDeathAfter(delay) = self.limits.cleanup {
            if let Ok(exit) = self.exit.recv_timeout(delay.min(time_limit)) {
                return exit;
            }
            self.watchdog.insert(Watchdog::start()).watch(&self.tree);
        }
        if !self.limits.is_contained() {
            return self
                .exit
                .recv_timeout(time_limit.saturating_sub(self.started.elapsed()))
                .unwrap_or(ProcessExit::TimedOut);
        }
        loop {
            let time_left = time_limit.saturating_sub(self.started.elapsed());
            if let Ok(exit) = self.exit.recv_timeout(time_left.min(POLL_INTERVAL)) {
                return exit;
            }
            if time_left.is_zero() || self.has_overflowed() {
                return ProcessExit::TimedOut;
            }
        }
    }

    fn has_overflowed(&self) -> bool {
        self.stdout.has_overflowed() || self.stderr.has_overflowed()
    }
}

impl Limits {
    fn is_contained(&self) -> bool {
        matches!(self.cleanup, Cleanup::Always { .. })
    }
}

/// Starts a thread that waits for one value and then does `work` on it. It ends idle if the sender is dropped.
fn spawn_worker<T: Send + 'static>(work: impl FnOnce(T) + Send + 'static) -> io::Result<Sender<T>> {
    let (sender, receiver) = mpsc::channel();
    small_thread().spawn(move || {
        if let Ok(value) = receiver.recv() {
            work(value);
        }
    })?;
    Ok(sender)
}

/// Kills what is left of `tree` after `grace`, and says whether anything was.
fn kill_after(tree: &ProcessTree, grace: Duration) -> bool {
    let deadline = Instant::now() + grace;
    while tree.is_alive() {
        if Instant::now() >= deadline {
            tree.kill();
            return true;
        }
        thread::sleep(POLL_INTERVAL);
    }
    false
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use super::*;

    const CONTAINED: Cleanup = Cleanup::Always { grace: None };

    fn run(script: &str, seconds: f64, cleanup: Cleanup) -> ProcessOutput {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", script]);
        BoundedCommand::new(command)
            .time_limit(Some(Duration::from_secs_f64(seconds)))
            .output_cap(8)
            .cleanup(cleanup)
            .run()
            .unwrap()
    }

    #[test]
    fn both_streams_are_kept_up_to_the_cap() {
        let script = "printf a; printf 0123456789 >&2; printf b; exit 3";
        let output = run(script, 60.0, Cleanup::OnTimeout);
        assert_eq!(output.exit, ProcessExit::Exited(3));
        assert_eq!(output.stdout.bytes, b"ab");
        assert_eq!(output.stderr.bytes, b"01234567");
        assert_eq!(output.stderr.dropped, 2);
    }

    #[test]
    fn closing_the_streams_is_not_an_exit() {
        let output = run(
            "printf a; exec >&- 2>&-; sleep 0.1; exit 4",
            60.0,
            Cleanup::OnTimeout,
        );
        assert_eq!(output.exit, ProcessExit::Exited(4));
        assert_eq!(output.stdout.bytes, b"a");
    }

    #[test]
    fn a_background_child_is_killed_only_under_test() {
        for (cleanup, is_killed) in [(Cleanup::OnTimeoutOrParentDeath, false), (CONTAINED, true)] {
            let output = run("sleep 5 & printf a", 60.0, cleanup);
            assert_eq!(output.exit, ProcessExit::Exited(0));
            assert_eq!(output.stdout.bytes, b"a");
            assert!(output.stdout.held_open);
            assert_eq!(output.was_killed, is_killed);
        }
    }

    #[test]
    fn a_hang_is_ended_whether_it_is_silent_closed_or_a_flood() {
        for script in [
            "trap '' TERM; sleep 600",
            "exec >&- 2>&-; sleep 600",
            "while :; do echo y; done",
        ] {
            for cleanup in [Cleanup::OnTimeout, CONTAINED] {
                assert_eq!(
                    run(script, 0.1, cleanup).exit,
                    ProcessExit::TimedOut,
                    "{script}"
                );
            }
        }
    }

    #[test]
    fn the_watchdog_that_starts_late_starts_only_for_a_slow_process() {
        for (script, delay, is_watched) in [("true", 60.0, false), ("sleep 0.2", 0.0, true)] {
            let mut command = Command::new("/bin/sh");
            command.args(["-c", script]);
            let cleanup = Cleanup::OnTimeoutOrParentDeathAfter(Duration::from_secs_f64(delay));
            let mut running =
                Running::start(BoundedCommand::new(command).cleanup(cleanup)).unwrap();
            assert_eq!(running.wait(), ProcessExit::Exited(0));
            assert_eq!(running.watchdog.is_some(), is_watched);
        }
    }

    #[test]
    fn a_flood_under_test_is_cut_off_before_the_time_limit() {
        let output = run("while :; do echo y; done", 60.0, CONTAINED);
        assert_eq!(output.exit, ProcessExit::TimedOut);
        assert!(output.elapsed < Duration::from_secs(60));
    }
}
