//! Runs a process that is under test: it is cut off when it hangs or floods, and nothing that it starts outlives it.

use std::io::{self, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use super::capture::Capture;
use super::system::{self, ProcessTree};
use super::{ProcessExit, ProcessOutput};

/// How often a running process is checked for a flood, and a dying one for its end.
const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// How long a process has to end by itself before it is killed.
const GRACE_PERIOD: Duration = Duration::from_millis(300);
const KILL_TIMEOUT: Duration = Duration::from_secs(2);

/// The bounds of one run.
#[derive(Debug, Clone, Copy)]
pub struct ContainmentLimits {
    pub time_limit: Duration,
    /// How long after the exit a background child may keep a stream open, within the time limit.
    pub linger: Duration,
    /// A process that writes more bytes than this to one stream is killed.
    pub output_cap: usize,
    /// How long a process may take to end once the time limit has sent it `SIGTERM`.
    pub grace: Option<Duration>,
}

/// What a contained process did.
#[derive(Debug, Clone)]
pub struct ContainedRun {
    /// A flood ends in `TimedOut` too, with bytes dropped.
    pub output: ProcessOutput,
    pub process_id: u32,
    /// How long its streams stayed open after its exit.
    pub lingered: Duration,
    /// Whether it, or something that it had started, had to be killed.
    pub was_killed: bool,
}

impl ContainmentLimits {
    /// An error means that the process did not start.
    pub fn run(self, mut command: Command, input: Vec<u8>) -> io::Result<ContainedRun> {
        let (stdout, stdout_pipe) = Capture::open(self.output_cap)?;
        let (stderr, stderr_pipe) = Capture::open(self.output_cap)?;
        command
            .stdout(stdout_pipe)
            .stderr(stderr_pipe)
            .stdin(Stdio::piped());
        let (mut child, tree) = ProcessTree::spawn(&mut command)?;
        let (began, process_id) = (Instant::now(), child.id());
        drop(command);
        if let Some(mut pipe) = child.stdin.take() {
            thread::spawn(move || pipe.write_all(&input));
        }
        let (exited, exit) = mpsc::channel();
        thread::spawn(move || {
            exited.send(
                child
                    .wait()
                    .map_or(ProcessExit::Exited(1), system::exit_from_status),
            )
        });

        let ending = self.wait(&exit, began, || {
            stdout.has_overflowed() || stderr.has_overflowed()
        });
        let elapsed = began.elapsed();
        let mut was_killed = false;
        if ending == ProcessExit::TimedOut {
            tree.terminate();
            was_killed = kill_after(&tree, self.grace.unwrap_or(GRACE_PERIOD));
            let _ = exit.recv_timeout(KILL_TIMEOUT);
        }
        let ended = Instant::now();
        let deadline = ended
            + self
                .linger
                .min(self.time_limit.saturating_sub(elapsed))
                .max(GRACE_PERIOD);
        let (stdout, stderr) = (stdout.finish(deadline), stderr.finish(deadline));
        let lingered = ended.elapsed();
        was_killed |= kill_after(&tree, GRACE_PERIOD);
        Ok(ContainedRun {
            output: ProcessOutput {
                exit: ending,
                stdout,
                stderr,
                elapsed,
                was_busy: false,
            },
            process_id,
            lingered,
            was_killed,
        })
    }

    fn wait(
        self,
        exit: &Receiver<ProcessExit>,
        began: Instant,
        floods: impl Fn() -> bool,
    ) -> ProcessExit {
        loop {
            let left = self.time_limit.saturating_sub(began.elapsed());
            match exit.recv_timeout(left.min(POLL_INTERVAL)) {
                Ok(ending) => return ending,
                Err(_) if left.is_zero() || floods() => return ProcessExit::TimedOut,
                Err(_) => {}
            }
        }
    }
}

/// Says whether anything was still there to kill.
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
