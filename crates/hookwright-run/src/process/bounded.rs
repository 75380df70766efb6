//! Runs a process within a time limit and an output cap, and returns as soon as it exits.

use std::io::{self, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use super::capture::{Capture, CapturedStream};
use super::system::{self, ProcessTree};

/// How long output may trail the exit, as it does behind `exec > >(tee log)`.
const TRAILING_OUTPUT_TIMEOUT: Duration = Duration::from_millis(200);
/// How long a killed process is waited for. One that is stuck in the kernel is left behind.
pub(super) const KILL_TIMEOUT: Duration = Duration::from_secs(2);

/// What a process reads.
pub enum ProcessInput {
    Null,
    Inherited,
    Bytes(Vec<u8>),
    /// Written by this function, on a thread of its own; the pipe closes when it is dropped.
    Streamed(Box<dyn FnOnce(ChildStdin) + Send>),
}

/// How a process ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum ProcessExit {
    Exited(i32),
    Signalled(i32),
    /// It was killed, with everything that it had started.
    TimedOut,
}

/// What a bounded process did.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ProcessOutput {
    pub exit: ProcessExit,
    pub stdout: CapturedStream,
    pub stderr: CapturedStream,
    /// From the start to the exit.
    pub elapsed: Duration,
    /// Whether a probe that timed out was waiting for the processor or the disk, and so was merely slow.
    pub was_busy: bool,
}

/// A command and its bounds. By default it reads nothing, has no time limit and keeps 128 MiB of each stream.
pub struct BoundedCommand {
    command: Command,
    input: ProcessInput,
    time_limit: Option<Duration>,
    output_cap: usize,
}

impl BoundedCommand {
    pub fn new(command: Command) -> BoundedCommand {
        BoundedCommand {
            command,
            input: ProcessInput::Null,
            time_limit: None,
            output_cap: 128 << 20,
        }
    }

    pub fn input(self, input: ProcessInput) -> BoundedCommand {
        BoundedCommand { input, ..self }
    }

    pub fn time_limit(self, time_limit: Option<Duration>) -> BoundedCommand {
        BoundedCommand { time_limit, ..self }
    }

    /// Keeps this many bytes of each stream. The rest is read and dropped, so the process never blocks on it.
    pub fn output_cap(self, output_cap: usize) -> BoundedCommand {
        BoundedCommand { output_cap, ..self }
    }

    /// An error means that the process did not start. Children that it leaves behind on exit live on.
    pub fn run(self) -> io::Result<ProcessOutput> {
        let BoundedCommand {
            mut command,
            input,
            time_limit,
            output_cap,
        } = self;
        let (stdout, stdout_pipe) = Capture::open(output_cap)?;
        let (stderr, stderr_pipe) = Capture::open(output_cap)?;
        command
            .stdout(stdout_pipe)
            .stderr(stderr_pipe)
            .stdin(match input {
                ProcessInput::Null => Stdio::null(),
                ProcessInput::Inherited => Stdio::inherit(),
                ProcessInput::Bytes(_) | ProcessInput::Streamed(_) => Stdio::piped(),
            });
        // The threads come first, so that a lack of them is an error before anything has started.
        let (hand_pipe, pipe) = mpsc::channel::<ChildStdin>();
        match input {
            ProcessInput::Bytes(bytes) => {
                in_background(move || pipe.recv().map(|mut pipe| pipe.write_all(&bytes)))?
            }
            ProcessInput::Streamed(feed) => in_background(move || pipe.recv().map(feed))?,
            ProcessInput::Null | ProcessInput::Inherited => {}
        }
        let ((hand_child, started), (exited, exit)) = (mpsc::channel::<Child>(), mpsc::channel());
        in_background(move || {
            started.recv().map(|mut child| {
                exited.send(
                    child
                        .wait()
                        .map_or(ProcessExit::Exited(1), system::exit_from_status),
                )
            })
        })?;
        // On Windows, the tree's job dies with this process.
        #[cfg(unix)]
        let mut watchdog = system::Watchdog::start();
        let began = Instant::now();
        let (mut child, tree) = ProcessTree::spawn(&mut command)?;
        #[cfg(unix)]
        watchdog.watch(&tree);
        drop(command);
        if let Some(pipe) = child.stdin.take() {
            let _ = hand_pipe.send(pipe);
        }
        let _ = hand_child.send(child);
        let ending = exit
            .recv_timeout(time_limit.unwrap_or(Duration::MAX))
            .unwrap_or_else(|_| {
                tree.kill();
                let _ = exit.recv_timeout(KILL_TIMEOUT);
                ProcessExit::TimedOut
            });
        let elapsed = began.elapsed();
        #[cfg(unix)]
        drop(watchdog);
        drop(tree);
        let deadline = Instant::now() + TRAILING_OUTPUT_TIMEOUT;
        Ok(ProcessOutput {
            exit: ending,
            stdout: stdout.finish(deadline),
            stderr: stderr.finish(deadline),
            elapsed,
            was_busy: false,
        })
    }
}

fn in_background<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> io::Result<()> {
    thread::Builder::new().spawn(work).map(drop)
}
