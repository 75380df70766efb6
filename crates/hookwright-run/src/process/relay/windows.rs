//! A relayed process on Windows, where each stream needs a thread. Its job dies with this process.

use std::io::{self, PipeWriter, Write};
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};

use super::forwarder::{
    CHUNK_BYTES, Forwarder, INPUT_TIMEOUT, InputListener, Stream, TICK, read_stdin,
};
use crate::process::capture::{random_fence, small_thread};
use crate::process::exit::ProcessExit;
use crate::process::system::{ProcessTree, exit_from_status};

pub(super) fn until_exit(
    mut command: Command,
    listener: InputListener,
    on_tick: &dyn Fn(),
    kept_bytes: usize,
) -> io::Result<(ProcessExit, [Forwarder; 2])> {
    let (stdout, stdout_end) = Output::open(Stream::Stdout, kept_bytes)?;
    let (stderr, stderr_end) = Output::open(Stream::Stderr, kept_bytes)?;
    let (stdin_end, to_process) = io::pipe()?;
    let (announce_start, has_started) = mpsc::channel();
    let (announce_heard, is_heard) = mpsc::channel();
    small_thread().spawn(move || {
        if has_started.recv().is_ok() {
            pass_input_on(to_process, listener, &announce_heard);
        }
    })?;
    command
        .stdin(stdin_end)
        .stdout(stdout_end)
        .stderr(stderr_end);
    let (mut child, _tree) = ProcessTree::spawn(&mut command)?;
    // The command holds this process's copies of the child's ends.
    drop(command);
    let _ = announce_start.send(());

    let (running, ended) = mpsc::channel::<()>();
    thread::scope(|scope| {
        let waiter = small_thread().spawn_scoped(scope, || {
            let _ = child.wait();
            drop(running);
        });
        while waiter.is_ok() && ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
            on_tick();
        }
    });
    let exit = child
        .wait()
        .map_or(ProcessExit::Exited(1), exit_from_status);
    let _ = is_heard.recv_timeout(INPUT_TIMEOUT);
    Ok((exit, [stdout.stop(), stderr.stop()]))
}

fn pass_input_on(mut to_process: PipeWriter, mut listener: InputListener, heard: &Sender<()>) {
    let mut chunk = vec![0; CHUNK_BYTES];
    loop {
        let bytes = read_stdin(&mut chunk);
        if listener(bytes) {
            let _ = heard.send(());
        }
        if bytes.is_empty() {
            return;
        }
        // A hook need not read its input.
        let _ = to_process.write_all(bytes);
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
        let (from_process, writer) = io::pipe()?;
        let fence_writer = writer.try_clone()?;
        let fence = Arc::new(Fence {
            bytes: random_fence(),
            is_sent: AtomicBool::new(false),
        });
        let forwarder = Forwarder::new(stream, from_process, kept_bytes);
        let awaited = fence.clone();
        let thread = small_thread().spawn(move || forward_until(forwarder, &awaited))?;
        let output = Self {
            thread,
            fence,
            fence_writer,
        };
        Ok((output, writer))
    }

    /// Call after the exit. All that the process itself wrote has then been passed on.
    fn stop(mut self) -> Forwarder {
        self.fence.is_sent.store(true, Ordering::SeqCst);
        let _ = self.fence_writer.write_all(&self.fence.bytes);
        drop(self.fence_writer);
        self.thread.join().expect("forwarding does not panic")
    }
}

/// Passes on all that comes before the fence, and whatever arrives together with it.
fn forward_until(mut output: Forwarder, fence: &Fence) -> Forwarder {
    let mut chunk = vec![0; CHUNK_BYTES];
    let mut pending = Vec::new();
    loop {
        pending.extend_from_slice(output.read(&mut chunk));
        if output.is_closed {
            break;
        }
        if !fence.is_sent.load(Ordering::SeqCst) {
            output.pass_on(&pending);
            pending.clear();
        } else if let Some(start) = memchr::memmem::find(&pending, &fence.bytes) {
            pending.drain(start..start + fence.bytes.len());
            break;
        }
    }
    output.pass_on(&pending);
    output
}
