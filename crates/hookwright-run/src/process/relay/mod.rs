//! Stands between a host and a process, and passes every byte on as it comes. Neither can tell that anybody listens.

mod forwarder;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod running;

use std::io;
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use self::forwarder::{Forwarder, InputListener, POLL_INTERVAL, Stream};
use super::exit::ProcessExit;
use super::system;

/// How long output may trail the exit, as it does behind `exec > >(tee log)`, before it is left to the copier.
const LINGER: Duration = Duration::from_millis(50);

/// A process to start, and who hears of it.
pub struct Relay<'a> {
    pub command: Command,
    /// Gets each piece of this process's stdin before the process does, and an empty one at the end. It says whether
    /// it has heard enough.
    pub on_input: InputListener,
    /// Is called at least five times a second once the process has run for 200 ms. From then on, the process is also
    /// ended if this one is killed.
    pub on_tick: &'a dyn Fn(),
    /// A program that copies its stdin to its stdout. It takes over a stream that a background child keeps open.
    pub copier: &'a dyn Fn() -> Option<Command>,
    /// How much of the start of each output stream is kept.
    pub kept_bytes: usize,
}

/// What a relayed process did.
pub struct RelayedRun {
    pub exit: ProcessExit,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    /// Whether a background child kept one of its streams open.
    pub is_held_open: bool,
}

impl Relay<'_> {
    /// An error means that the process did not start, and that nothing was read from stdin.
    pub fn run(self) -> io::Result<RelayedRun> {
        let (exit, outputs) =
            running::until_exit(self.command, self.on_input, self.on_tick, self.kept_bytes)?;
        let deadline = Instant::now() + LINGER;
        let [(stdout, is_stdout_open), (stderr, is_stderr_open)] =
            outputs.map(|it| finish(it, deadline, self.copier));
        Ok(RelayedRun {
            exit,
            stdout,
            stderr,
            is_held_open: is_stdout_open || is_stderr_open,
        })
    }
}

/// Passes on what is left, and what background children write until `deadline`. It then leaves them to the copier.
/// Gives the bytes that were kept, and whether the stream is still open.
fn finish(
    mut output: Forwarder,
    deadline: Instant,
    copier: &dyn Fn() -> Option<Command>,
) -> (Vec<u8>, bool) {
    let mut is_late = false;
    loop {
        let unread = system::unread_bytes(&output.from_process);
        let Some(unread) = unread.filter(|_| !output.is_closed) else {
            return (output.kept, false);
        };
        if is_late {
            break;
        }
        is_late = Instant::now() >= deadline;
        if unread > 0 {
            output.forward(&mut vec![0; unread]);
        } else {
            thread::sleep(POLL_INTERVAL);
        }
    }
    if let Some(mut copier) = copier() {
        let to_host: Stdio = match output.stream {
            Stream::Stdout => io::stdout().into(),
            Stream::Stderr => io::stderr().into(),
        };
        copier.stdin(output.from_process).stdout(to_host);
        system::spawn_detached(copier.stderr(Stdio::null()));
    }
    (output.kept, true)
}
