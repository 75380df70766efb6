//! Runs a probe on Unix with no thread of its own. The three that [`Bounded`](super::Bounded) takes cost as much as
//! starting bash.

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::OwnedFd;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::system::{self, Tree};
use super::{Captured, Ending, Finished};

/// How soon an exit is noticed while a background child holds the streams open.
const PULSE: Duration = Duration::from_millis(20);
/// A process closes its streams about this long before it can be waited for.
const MOMENT: Duration = Duration::from_micros(100);
const DYING: Duration = Duration::from_secs(2);

struct Stream {
    /// `None` after its end.
    pipe: Option<File>,
    captured: Captured,
}

/// Runs a process that reads nothing, and keeps the first `cap` bytes of each stream, which one read can bring.
pub fn run_briefly(mut command: Command, limit: Duration, cap: usize) -> io::Result<Finished> {
    let began = Instant::now();
    let (mut child, tree) =
        Tree::spawn(command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()))?;
    let pipes = [child.stdout.take().map(OwnedFd::from), child.stderr.take().map(OwnedFd::from)];
    let mut streams = pipes.map(|pipe| Stream { pipe: pipe.map(File::from), captured: Captured::default() });
    let (mut pause, mut is_killed) = (MOMENT, false);
    let ending = loop {
        if streams.iter().any(|stream| stream.pipe.is_some()) {
            read_some(&mut streams, PULSE, cap);
        } else {
            std::thread::sleep(pause);
            pause = PULSE.min(pause * 2);
        }
        match child.try_wait() {
            Ok(None) if began.elapsed() < limit + if is_killed { DYING } else { Duration::ZERO } => {}
            _ if is_killed => break Ending::TimedOut,
            Ok(None) => {
                tree.kill();
                is_killed = true;
            }
            ended => break ended.ok().flatten().map_or(Ending::Exited(1), system::ending),
        }
    };
    read_some(&mut streams, Duration::ZERO, cap);
    let [stdout, stderr] = streams.map(|stream| stream.captured);
    Ok(Finished { ending, stdout, stderr, elapsed: began.elapsed() })
}

/// Waits for news on the open streams, and reads once from each that has any.
fn read_some(streams: &mut [Stream], patience: Duration, cap: usize) {
    let open = streams.iter().filter_map(|stream| stream.pipe.as_ref());
    let mut polled: Vec<_> = open.map(|pipe| PollFd::new(pipe, PollFlags::IN)).collect();
    let _ = poll(&mut polled, Timespec::try_from(patience).ok().as_ref());
    let news: Vec<_> = polled.iter().map(|pipe| !pipe.revents().is_empty()).collect();
    let open = streams.iter_mut().filter(|stream| stream.pipe.is_some());
    for (stream, _) in open.zip(news).filter(|(_, has_news)| *has_news) {
        let (mut chunk, captured) = (vec![0; cap], &mut stream.captured);
        let length = stream.pipe.as_mut().and_then(|pipe| pipe.read(&mut chunk).ok()).unwrap_or(0);
        let kept = length.min(cap - captured.bytes.len());
        captured.bytes.extend(&chunk[..kept]);
        captured.dropped += length - kept;
        stream.pipe.take_if(|_| length == 0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(script: &str, seconds: f64) -> (Ending, String, String) {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", script]);
        let finished = run_briefly(command, Duration::from_secs_f64(seconds), 8).unwrap();
        let text = |captured: Captured| String::from_utf8(captured.bytes).unwrap();
        (finished.ending, text(finished.stdout), text(finished.stderr))
    }

    #[test]
    fn both_streams_are_kept_up_to_the_cap_whoever_holds_them_open() {
        let both = "printf a; printf 0123456789 >&2; printf b; exit 3";
        assert_eq!(run(both, 60.0), (Ending::Exited(3), "ab".into(), "01234567".into()));
        assert_eq!(run("sleep 5 & printf a", 60.0).0, Ending::Exited(0));
        assert_eq!(
            run("printf a; exec >&- 2>&-; sleep 0.1", 60.0),
            (Ending::Exited(0), "a".into(), "".into())
        );
    }

    #[test]
    fn a_hang_is_ended_whether_it_is_silent_closed_or_a_flood() {
        for script in ["trap '' TERM; sleep 600", "exec >&- 2>&-; sleep 600", "while :; do echo y; done"] {
            assert_eq!(run(script, 0.1).0, Ending::TimedOut, "{script}");
        }
    }
}
