//! On Unix, a child that stands in for this process: it gets its signals, and streams of the same kind.

use std::io::{self, PipeReader, PipeWriter, Read};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{FileType, fstat};
use rustix::process::{Pid, Signal, kill_process};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::backend::SignalDelivery;
use signal_hook::iterator::exfiltrator::SignalOnly;

use super::exit::ProcessExit;
use super::system::{Watchdog, exit_from_status};

const FORWARDED_SIGNALS: [i32; 4] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM];

/// It stays in this process's group, so a signal to the group reaches all that it starts.
pub(super) struct Deputy(Child);

impl Deputy {
    pub(super) fn spawn(command: &mut Command) -> io::Result<Self> {
        command.spawn().map(Self)
    }

    /// Calls `on_tick` after each `tick` for which it runs. After the first, it dies if this process is killed.
    pub(super) fn wait(mut self, tick: Duration, on_tick: &dyn Fn()) -> ProcessExit {
        let status = self.wait_forwarding_signals(tick, on_tick);
        let status = status.or_else(|_| self.0.wait());
        status.map_or(ProcessExit::Exited(1), exit_from_status)
    }

    fn wait_forwarding_signals(
        &mut self,
        tick: Duration,
        on_tick: &dyn Fn(),
    ) -> io::Result<ExitStatus> {
        let started = Instant::now();
        let (woken, waker) = UnixStream::pair()?;
        woken.set_read_timeout(Some(tick))?;
        // Once `SIGXFSZ` is caught, a write past the limit on a file's size fails, and does not end this process.
        let caught = FORWARDED_SIGNALS.into_iter().chain([SIGCHLD, SIGXFSZ]);
        let mut signals = SignalDelivery::with_pipe(woken, waker, SignalOnly, caught)?;
        let mut watchdog = None;
        loop {
            if let Some(status) = self.0.try_wait()? {
                return Ok(status);
            }
            if watchdog.is_none() && started.elapsed() >= tick {
                watchdog.insert(Watchdog::start()).watch_process(&self.0);
            }
            if watchdog.is_some() {
                on_tick();
            }
            let _ = signals.get_read_mut().read(&mut [0]);
            for number in signals.pending() {
                if FORWARDED_SIGNALS.contains(&number)
                    && let Some(signal) = Signal::from_named_raw(number)
                {
                    let _ = kill_process(Pid::from_child(&self.0), signal);
                }
            }
        }
    }
}

/// Sockets if `own` is one, and else a pipe. A hook can tell the two apart: `/dev/stdin` cannot be opened on a socket.
pub(super) fn channel_like(own: &impl AsFd) -> io::Result<(PipeReader, PipeWriter)> {
    if !fstat(own).is_ok_and(|found| FileType::from_raw_mode(found.st_mode) == FileType::Socket) {
        return io::pipe();
    }
    let (reader, writer) = UnixStream::pair()?;
    Ok((OwnedFd::from(reader).into(), OwnedFd::from(writer).into()))
}

/// How much can be read without waiting. `None` once nothing more can come.
pub(super) fn unread_bytes(reader: &PipeReader) -> Option<usize> {
    let mut polled = [PollFd::new(reader, PollFlags::IN)];
    let _ = poll(&mut polled, Some(&Timespec::default()));
    let has_writer = !polled[0].revents().contains(PollFlags::HUP);
    let unread = rustix::io::ioctl_fionread(reader).ok()? as usize;
    (has_writer || unread > 0).then_some(unread)
}

/// Starts a process that outlives this one, if it can.
pub fn spawn_detached(command: &mut Command) {
    let _ = command.process_group(0).spawn();
}
