//! A relayed process on Unix. One thread serves its streams and its signals, since each further one would add a
//! hundredth to the cost of a small hook.

use std::io::{self, ErrorKind, PipeReader, PipeWriter, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{FileType, fstat};
use rustix::process::{Pid, Signal, kill_process};
use signal_hook::consts::{SIGCHLD, SIGXFSZ};
use signal_hook::iterator::backend::SignalDelivery;
use signal_hook::iterator::exfiltrator::SignalOnly;

use super::forwarder::{
    CHUNK_BYTES, Forwarder, INPUT_TIMEOUT, InputListener, Stream, TICK, read_stdin,
};
use crate::process::exit::ProcessExit;
use crate::process::system::{ENDING_SIGNALS, Watchdog, exit_from_status};

/// The process stays in this one's group, so a signal to the group reaches all that it starts.
pub(super) fn until_exit(
    mut command: Command,
    listener: InputListener,
    on_tick: &dyn Fn(),
    kept_bytes: usize,
) -> io::Result<(ProcessExit, [Forwarder; 2])> {
    let (stdin_end, to_process) = channel_like(io::stdin())?;
    let (from_stdout, stdout_end) = channel_like(io::stdout())?;
    let (from_stderr, stderr_end) = channel_like(io::stderr())?;
    rustix::io::ioctl_fionbio(&to_process, true)?;
    let (woken, waker) = UnixStream::pair()?;
    let mut signals = SignalDelivery::with_pipe(woken, waker, SignalOnly, [0; 0])?;
    let mut child = command
        .stdin(stdin_end)
        .stdout(stdout_end)
        .stderr(stderr_end)
        .spawn()?;
    // The command holds this process's copies of the child's ends.
    drop(command);
    // Once `SIGXFSZ` is caught, a write past the limit on a file's size fails, and does not end this process.
    for signal in ENDING_SIGNALS.into_iter().chain([SIGCHLD, SIGXFSZ]) {
        let _ = signals.handle().add_signal(signal);
    }

    let mut input = Input {
        listener,
        to_process: Some(to_process),
        unsent: Vec::new(),
        is_open: true,
        is_heard: false,
    };
    let mut outputs = [
        Forwarder::new(Stream::Stdout, from_stdout, kept_bytes),
        Forwarder::new(Stream::Stderr, from_stderr, kept_bytes),
    ];
    let (stdin, started) = (io::stdin(), Instant::now());
    let mut chunk = vec![0; CHUNK_BYTES];
    let mut watchdog = None;
    let exit = loop {
        match child.try_wait() {
            Ok(None) => {}
            Ok(Some(status)) => break exit_from_status(status),
            Err(_) => break ProcessExit::Exited(1),
        }
        let [stdout, stderr] = outputs.each_ref().map(|output| {
            (!output.is_closed).then(|| (output.from_process.as_fd(), PollFlags::IN))
        });
        let signal = Some((signals.get_read().as_fd(), PollFlags::IN));
        let until_tick = TICK.checked_sub(started.elapsed()).unwrap_or(TICK);
        let [has_stdout, has_stderr, has_input, has_signal] = wait_for(
            [stdout, stderr, input.awaited(stdin.as_fd()), signal],
            until_tick,
        );
        for (output, is_ready) in outputs.iter_mut().zip([has_stdout, has_stderr]) {
            if is_ready {
                output.forward(&mut chunk);
            }
        }
        if has_input {
            input.advance(&mut chunk);
        }
        if has_signal {
            signals
                .pending()
                .for_each(|number| forward_signal(number, &child));
        }
        if started.elapsed() >= TICK {
            if watchdog.is_none() {
                watchdog.insert(Watchdog::start()).watch_process(&child);
            }
            on_tick();
        }
    };
    drop(watchdog);
    input.hear_rest(stdin.as_fd(), &mut chunk);
    Ok((exit, outputs))
}

fn forward_signal(number: i32, child: &Child) {
    if ENDING_SIGNALS.contains(&number)
        && let Some(signal) = Signal::from_named_raw(number)
    {
        let _ = kill_process(Pid::from_child(child), signal);
    }
}

/// Says which of them are ready, or closed, once one is or the time is up.
fn wait_for<const N: usize>(
    wanted: [Option<(BorrowedFd, PollFlags)>; N],
    limit: Duration,
) -> [bool; N] {
    let given = wanted.iter().flatten();
    let mut polled: Vec<_> = given.map(|(fd, flags)| PollFd::new(fd, *flags)).collect();
    let _ = poll(&mut polled, Timespec::try_from(limit).ok().as_ref());
    let mut ready = polled.iter().map(|fd| !fd.revents().is_empty());
    wanted
        .each_ref()
        .map(|it| it.is_some() && ready.next() == Some(true))
}

/// The host's input, on its way to the process.
struct Input {
    listener: InputListener,
    /// `None` once either side has closed it.
    to_process: Option<PipeWriter>,
    unsent: Vec<u8>,
    is_open: bool,
    /// The listener has heard enough.
    is_heard: bool,
}

impl Input {
    fn awaited<'a>(&'a self, stdin: BorrowedFd<'a>) -> Option<(BorrowedFd<'a>, PollFlags)> {
        match &self.to_process {
            Some(pipe) if !self.unsent.is_empty() => Some((pipe.as_fd(), PollFlags::OUT)),
            _ => self.is_open.then_some((stdin, PollFlags::IN)),
        }
    }

    /// Call when what is [`Self::awaited`] is ready.
    fn advance(&mut self, chunk: &mut [u8]) {
        if self.unsent.is_empty() || self.to_process.is_none() {
            let bytes = read_stdin(chunk);
            self.is_heard = (self.listener)(bytes);
            self.is_open = !bytes.is_empty();
            bytes.clone_into(&mut self.unsent);
        }
        let Some(pipe) = self.to_process.as_mut().filter(|_| self.is_open) else {
            self.to_process = None;
            return;
        };
        match pipe.write(&self.unsent) {
            Ok(written) => drop(self.unsent.drain(..written)),
            Err(error)
                if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
            // A hook need not read its input.
            Err(_) => self.to_process = None,
        }
    }

    /// After the exit, the listener still gets what the process did not wait for.
    fn hear_rest(&mut self, stdin: BorrowedFd, chunk: &mut [u8]) {
        self.to_process = None;
        let deadline = Instant::now() + INPUT_TIMEOUT;
        while self.is_open
            && !self.is_heard
            && let Some(left) = deadline.checked_duration_since(Instant::now())
        {
            if wait_for([self.awaited(stdin)], left) == [true] {
                self.advance(chunk);
            }
        }
    }
}

/// Sockets if `own` is one, and else a pipe. A hook can tell the two apart: `/dev/stdin` cannot be opened on a socket.
fn channel_like(own: impl AsFd) -> io::Result<(PipeReader, PipeWriter)> {
    if !fstat(own).is_ok_and(|found| FileType::from_raw_mode(found.st_mode) == FileType::Socket) {
        return io::pipe();
    }
    let (reader, writer) = UnixStream::pair()?;
    Ok((OwnedFd::from(reader).into(), OwnedFd::from(writer).into()))
}
