//! Moves the bytes of one output stream from a process to the host, and keeps their start.

use std::io::{self, ErrorKind, PipeReader, Read, Write};
use std::thread;
use std::time::Duration;

pub(super) const TICK: Duration = Duration::from_millis(200);
/// How long the rest of the input is waited for after a process has ended without reading it.
pub(super) const INPUT_TIMEOUT: Duration = Duration::from_millis(100);
pub(super) const POLL_INTERVAL: Duration = Duration::from_millis(2);
pub(super) const CHUNK_BYTES: usize = 32 << 10;

pub(super) type InputListener = Box<dyn FnMut(&[u8]) -> bool + Send>;

#[derive(Clone, Copy)]
pub(super) enum Stream {
    Stdout,
    Stderr,
}

pub(super) struct Forwarder {
    pub stream: Stream,
    pub from_process: PipeReader,
    pub kept: Vec<u8>,
    kept_bytes: usize,
    /// The process has closed the stream.
    pub is_closed: bool,
}

impl Forwarder {
    pub fn new(stream: Stream, from_process: PipeReader, kept_bytes: usize) -> Self {
        Self {
            stream,
            from_process,
            kept: Vec::new(),
            kept_bytes,
            is_closed: false,
        }
    }

    /// Reads once, and passes that on.
    pub fn forward(&mut self, chunk: &mut [u8]) {
        let bytes = self.read(chunk);
        self.pass_on(bytes);
    }

    pub fn read<'a>(&mut self, chunk: &'a mut [u8]) -> &'a [u8] {
        let length = patiently(|| self.from_process.read(chunk)).unwrap_or(0);
        self.is_closed |= length == 0;
        &chunk[..length]
    }

    pub fn pass_on(&mut self, bytes: &[u8]) {
        let room = self.kept_bytes.saturating_sub(self.kept.len());
        self.kept.extend_from_slice(&bytes[..room.min(bytes.len())]);
        // If the host has gone, the stream is still read, so that the process never blocks on it.
        let _ = match self.stream {
            Stream::Stdout => write_patiently(&mut io::stdout(), bytes),
            Stream::Stderr => write_patiently(&mut io::stderr(), bytes),
        };
    }
}

/// The next piece of this process's stdin, which is empty at its end.
pub(super) fn read_stdin(chunk: &mut [u8]) -> &[u8] {
    let length = patiently(|| io::stdin().read(chunk)).unwrap_or(0);
    &chunk[..length]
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
