//! Runs a probe on Unix with no thread of its own. The three that [`Bounded`](super::Bounded) takes cost as much as
//! starting bash.

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::OwnedFd;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::ioctl_fionread;

use super::bounded::KILL_TIMEOUT;
use super::system::{self, ProcessTree};
use super::{CapturedStream, ProcessExit, ProcessOutput};

/// How often the pipes are emptied.
const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// The shortest wait where the system gives no notice of an exit.
const MIN_POLL_INTERVAL: Duration = Duration::from_micros(500);

struct Stream {
    pipe: Option<File>,
    captured: CapturedStream,
}

/// Runs a process that reads nothing, and keeps the first `cap` bytes of each stream.
pub fn run_with_timeout(
    mut command: Command,
    limit: Duration,
    cap: usize,
) -> io::Result<ProcessOutput> {
    let began = Instant::now();
    let (mut child, tree) = ProcessTree::spawn(
        command
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped()),
    )?;
    let pipes = [
        child.stdout.take().map(OwnedFd::from),
        child.stderr.take().map(OwnedFd::from),
    ];
    let mut streams = pipes.map(|pipe| Stream {
        pipe: pipe.map(File::from),
        captured: CapturedStream::default(),
    });
    let (exit, mut is_killed, mut was_busy) = (open_pidfd(&child), false, false);
    let ending = loop {
        match &exit {
            Some(exit) => {
                _ = poll(
                    &mut [PollFd::new(exit, PollFlags::IN)],
                    Timespec::try_from(POLL_INTERVAL).ok().as_ref(),
                )
            }
            None => std::thread::sleep(POLL_INTERVAL.min(MIN_POLL_INTERVAL + began.elapsed() / 8)),
        }
        streams.iter_mut().for_each(|stream| stream.drain(cap));
        match child.try_wait() {
            Ok(None)
                if began.elapsed()
                    < limit
                        + if is_killed {
                            KILL_TIMEOUT
                        } else {
                            Duration::ZERO
                        } => {}
            _ if is_killed => break ProcessExit::TimedOut,
            Ok(None) => {
                was_busy = tree.is_busy();
                tree.kill();
                is_killed = true;
            }
            ended => {
                break ended
                    .ok()
                    .flatten()
                    .map_or(ProcessExit::Exited(1), system::exit_from_status);
            }
        }
    };
    streams.iter_mut().for_each(|stream| stream.drain(cap));
    let [stdout, stderr] = streams.map(|stream| stream.captured);
    Ok(ProcessOutput {
        exit: ending,
        stdout,
        stderr,
        elapsed: began.elapsed(),
        was_busy,
    })
}

/// A file that can be read once the child has ended.
fn open_pidfd(child: &Child) -> Option<OwnedFd> {
    cfg_select! {
        target_os = "linux" => {{
            use rustix::process::{Pid, PidfdFlags, pidfd_open};
            pidfd_open(Pid::from_child(child), PidfdFlags::empty()).ok()
        }}
        _ => {{
            let _ = child;
            None
        }}
    }
}

impl Stream {
    /// Takes what is in the pipe now, and waits for nothing.
    fn drain(&mut self, cap: usize) {
        let Some(pipe) = &mut self.pipe else { return };
        let mut bytes = vec![0; ioctl_fionread(&*pipe).unwrap_or(0) as usize];
        if pipe.read_exact(&mut bytes).is_ok() {
            self.captured.append_capped(&bytes, cap);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(script: &str, seconds: f64) -> (ProcessExit, String, String) {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", script]);
        let finished = run_with_timeout(command, Duration::from_secs_f64(seconds), 8).unwrap();
        let text = |captured: CapturedStream| String::from_utf8(captured.bytes).unwrap();
        (finished.exit, text(finished.stdout), text(finished.stderr))
    }

    #[test]
    fn both_streams_are_kept_up_to_the_cap_whoever_holds_them_open() {
        let both = "printf a; printf 0123456789 >&2; printf b; exit 3";
        assert_eq!(
            run(both, 60.0),
            (ProcessExit::Exited(3), "ab".into(), "01234567".into())
        );
        assert_eq!(run("sleep 5 & printf a", 60.0).0, ProcessExit::Exited(0));
        assert_eq!(
            run("printf a; exec >&- 2>&-; sleep 0.1", 60.0),
            (ProcessExit::Exited(0), "a".into(), "".into())
        );
    }

    #[test]
    fn a_hang_is_ended_whether_it_is_silent_closed_or_a_flood() {
        for script in [
            "trap '' TERM; sleep 600",
            "exec >&- 2>&-; sleep 600",
            "while :; do echo y; done",
        ] {
            assert_eq!(run(script, 0.1).0, ProcessExit::TimedOut, "{script}");
        }
    }
}
