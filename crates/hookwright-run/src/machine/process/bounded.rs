//! Runs a process within a time limit and an output cap, and returns as soon as it exits.

use std::io::{self, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use super::capture::{Capture, Captured};
use super::system::{self, Tree};

/// How long output may trail the exit, as it does behind `exec > >(tee log)`.
const TRAILING_OUTPUT: Duration = Duration::from_millis(200);
/// How long a killed process is waited for. One that is stuck in the kernel is left behind.
pub(super) const DYING: Duration = Duration::from_secs(2);

/// What a process reads.
pub enum Input {
    Nothing,
    Inherited,
    Bytes(Vec<u8>),
    /// Written by this function, on a thread of its own; the pipe closes when it is dropped.
    Fed(Box<dyn FnOnce(ChildStdin) + Send>),
}

/// How a process ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Ending {
    Exited(i32),
    Signalled(i32),
    /// It was killed, with everything that it had started.
    TimedOut,
}

/// What a bounded process did.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Finished {
    pub ending: Ending,
    pub stdout: Captured,
    pub stderr: Captured,
    /// From the start to the exit.
    pub elapsed: Duration,
    /// Whether a probe that timed out was waiting for the processor or the disk, and so was merely slow.
    pub was_busy: bool,
}

/// A command and its bounds. By default it reads nothing, has no time limit and keeps 128 MiB of each stream.
pub struct Bounded {
    command: Command,
    input: Input,
    time_limit: Option<Duration>,
    output_cap: usize,
}

impl Bounded {
    pub fn new(command: Command) -> Bounded {
        Bounded {
            command,
            input: Input::Nothing,
            time_limit: None,
            output_cap: 128 << 20,
        }
    }

    pub fn input(self, input: Input) -> Bounded {
        Bounded { input, ..self }
    }

    pub fn time_limit(self, time_limit: Option<Duration>) -> Bounded {
        Bounded { time_limit, ..self }
    }

    /// Keeps this many bytes of each stream. The rest is read and dropped, so the process never blocks on it.
    pub fn output_cap(self, output_cap: usize) -> Bounded {
        Bounded { output_cap, ..self }
    }

    /// An error means that the process did not start. Children that it leaves behind on exit live on.
    pub fn run(self) -> io::Result<Finished> {
        let Bounded {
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
                Input::Nothing => Stdio::null(),
                Input::Inherited => Stdio::inherit(),
                Input::Bytes(_) | Input::Fed(_) => Stdio::piped(),
            });
        // The threads come first, so that a lack of them is an error before anything has started.
        let (hand_pipe, pipe) = mpsc::channel::<ChildStdin>();
        match input {
            Input::Bytes(bytes) => {
                in_background(move || pipe.recv().map(|mut pipe| pipe.write_all(&bytes)))?
            }
            Input::Fed(feed) => in_background(move || pipe.recv().map(feed))?,
            Input::Nothing | Input::Inherited => {}
        }
        let ((hand_child, started), (exited, exit)) = (mpsc::channel::<Child>(), mpsc::channel());
        in_background(move || {
            started.recv().map(|mut child| {
                exited.send(child.wait().map_or(Ending::Exited(1), system::ending))
            })
        })?;
        // On Windows, the tree's job dies with this process.
        #[cfg(unix)]
        let mut watchdog = system::Watchdog::start();
        let began = Instant::now();
        let (mut child, tree) = Tree::spawn(&mut command)?;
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
                let _ = exit.recv_timeout(DYING);
                Ending::TimedOut
            });
        let elapsed = began.elapsed();
        #[cfg(unix)]
        drop(watchdog);
        drop(tree);
        let deadline = Instant::now() + TRAILING_OUTPUT;
        Ok(Finished {
            ending,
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
