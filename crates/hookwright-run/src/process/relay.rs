//! Stands between a host and a process, and passes every byte on as it comes. Neither can tell that anybody listens.

use std::io::{self, ErrorKind, PipeReader, PipeWriter, Read, Write};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::capture::{random_fence, small_thread};
use super::deputy;
use super::exit::ProcessExit;

/// How often a running process is reported. From the first time on, it is ended if this one is killed.
const TICK: Duration = Duration::from_millis(200);
/// How long output may trail the exit, as it does behind `exec > >(tee log)`, before it is left to the copier.
const LINGER: Duration = Duration::from_millis(50);
const POLL_INTERVAL: Duration = Duration::from_millis(2);
const CHUNK_BYTES: usize = 32 << 10;

type InputListener = Box<dyn FnMut(&[u8]) + Send>;

/// A process to start, and who hears of it.
pub struct Relay<'a> {
    pub command: Command,
    /// Gets each piece of this process's stdin before the process does, and an empty one at the end.
    pub on_input: InputListener,
    /// Is called five times a second while the process runs.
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
        let mut command = self.command;
        let (stdout, stdout_end) = Output::open(Stream::Stdout, self.kept_bytes)?;
        let (stderr, stderr_end) = Output::open(Stream::Stderr, self.kept_bytes)?;
        let (stdin_end, to_process) = deputy::channel_like(&io::stdin())?;
        let (announce_start, has_started) = mpsc::channel();
        let on_input = self.on_input;
        small_thread().spawn(move || {
            if has_started.recv().is_ok() {
                pass_input_on(to_process, on_input);
            }
        })?;

        command
            .stdin(stdin_end)
            .stdout(stdout_end)
            .stderr(stderr_end);
        let child = deputy::Deputy::spawn(&mut command)?;
        // The command holds this process's copies of the child's ends.
        drop(command);
        let _ = announce_start.send(());
        let exit = child.wait(TICK, self.on_tick);

        let deadline = Instant::now() + LINGER;
        let [stdout, stderr] = [stdout, stderr].map(Output::stop);
        let (stdout, is_stdout_open) = finish(stdout, deadline, self.copier);
        let (stderr, is_stderr_open) = finish(stderr, deadline, self.copier);
        Ok(RelayedRun {
            exit,
            stdout,
            stderr,
            is_held_open: is_stdout_open || is_stderr_open,
        })
    }
}

fn pass_input_on(mut to_process: PipeWriter, mut on_input: InputListener) {
    let mut chunk = vec![0; CHUNK_BYTES];
    loop {
        let length = patiently(|| io::stdin().read(&mut chunk)).unwrap_or(0);
        on_input(&chunk[..length]);
        if length == 0 {
            return;
        }
        // A hook need not read its input.
        let _ = to_process.write_all(&chunk[..length]);
    }
}

/// Tries again after a signal, and where another process has made the stream non-blocking.
fn patiently(mut call: impl FnMut() -> io::Result<usize>) -> io::Result<usize> {
    loop {
        match call() {
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) if error.kind() == ErrorKind::WouldBlock => thread::sleep(POLL_INTERVAL),
            result => return result,
        }
    }
}

fn write_patiently(to: &mut dyn Write, mut bytes: &[u8]) -> io::Result<()> {
    while !bytes.is_empty() {
        match patiently(|| to.write(bytes))? {
            0 => return Err(ErrorKind::WriteZero.into()),
            written => bytes = &bytes[written..],
        }
    }
    patiently(|| to.flush().map(|()| 0)).map(drop)
}

#[derive(Clone, Copy)]
enum Stream {
    Stdout,
    Stderr,
}

/// Moves one stream's bytes from the process to the host.
struct Forwarder {
    stream: Stream,
    from_process: PipeReader,
    kept: Vec<u8>,
    kept_bytes: usize,
    /// The process has closed the stream.
    is_closed: bool,
}

impl Forwarder {
    fn read<'a>(&mut self, chunk: &'a mut [u8]) -> &'a [u8] {
        let length = patiently(|| self.from_process.read(chunk)).unwrap_or(0);
        self.is_closed |= length == 0;
        &chunk[..length]
    }

    fn pass_on(&mut self, bytes: &[u8]) {
        let room = self.kept_bytes.saturating_sub(self.kept.len());
        self.kept.extend_from_slice(&bytes[..room.min(bytes.len())]);
        // If the host has gone, the stream is still read, so that the process never blocks on it.
        let _ = match self.stream {
            Stream::Stdout => write_patiently(&mut io::stdout(), bytes),
            Stream::Stderr => write_patiently(&mut io::stderr(), bytes),
        };
    }

    /// Passes on all that comes before the fence, and whatever arrives together with it.
    fn forward_until(mut self, fence: &Fence) -> Self {
        let mut chunk = vec![0; CHUNK_BYTES];
        let mut pending = Vec::new();
        loop {
            pending.extend_from_slice(self.read(&mut chunk));
            if self.is_closed {
                break;
            }
            if !fence.is_sent.load(Ordering::SeqCst) {
                self.pass_on(&pending);
                pending.clear();
            } else if let Some(start) = memchr::memmem::find(&pending, &fence.bytes) {
                pending.drain(start..start + fence.bytes.len());
                break;
            }
        }
        self.pass_on(&pending);
        self
    }
}

/// Random bytes that are written into a stream once the process has exited. All that it wrote lies ahead of them.
struct Fence {
    bytes: [u8; 16],
    is_sent: AtomicBool,
}

/// One output stream of a running process.
struct Output {
    thread: JoinHandle<Forwarder>,
    fence: Arc<Fence>,
    fence_writer: PipeWriter,
}

impl Output {
    /// Also gives the end that the process writes to.
    fn open(stream: Stream, kept_bytes: usize) -> io::Result<(Self, PipeWriter)> {
        let (from_process, writer) = match stream {
            Stream::Stdout => deputy::channel_like(&io::stdout()),
            Stream::Stderr => deputy::channel_like(&io::stderr()),
        }?;
        let fence_writer = writer.try_clone()?;
        let fence = Arc::new(Fence {
            bytes: random_fence(),
            is_sent: AtomicBool::new(false),
        });
        let forwarder = Forwarder {
            stream,
            from_process,
            kept: Vec::new(),
            kept_bytes,
            is_closed: false,
        };
        let awaited = fence.clone();
        let thread = small_thread().spawn(move || forwarder.forward_until(&awaited))?;
        let output = Self {
            thread,
            fence,
            fence_writer,
        };
        Ok((output, writer))
    }

    /// Call after the exit. All that the process itself wrote has then been passed on.
    fn stop(mut self) -> Option<Forwarder> {
        self.fence.is_sent.store(true, Ordering::SeqCst);
        let _ = write_patiently(&mut self.fence_writer, &self.fence.bytes);
        drop(self.fence_writer);
        self.thread.join().ok()
    }
}

/// Passes on what background children write until `deadline`, and then leaves them to the copier. Gives the bytes that
/// were kept, and whether the stream is still open.
fn finish(
    forwarder: Option<Forwarder>,
    deadline: Instant,
    copier: &dyn Fn() -> Option<Command>,
) -> (Vec<u8>, bool) {
    let Some(mut forwarder) = forwarder else {
        return (Vec::new(), false);
    };
    loop {
        let unread = deputy::unread_bytes(&forwarder.from_process);
        let Some(unread) = unread.filter(|_| !forwarder.is_closed) else {
            return (forwarder.kept, false);
        };
        if unread > 0 {
            let mut chunk = vec![0; unread];
            let bytes = forwarder.read(&mut chunk);
            forwarder.pass_on(bytes);
        } else if Instant::now() < deadline {
            thread::sleep(POLL_INTERVAL);
        }
        if Instant::now() >= deadline {
            break;
        }
    }
    if let Some(mut copier) = copier() {
        let to_host: Stdio = match forwarder.stream {
            Stream::Stdout => io::stdout().into(),
            Stream::Stderr => io::stderr().into(),
        };
        copier.stdin(forwarder.from_process).stdout(to_host);
        deputy::spawn_detached(copier.stderr(Stdio::null()));
    }
    (forwarder.kept, true)
}
