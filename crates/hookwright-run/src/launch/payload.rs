//! Passes the host's payload on as it arrives, and has it scanned on the way.

use std::io::{self, IsTerminal, Read, Write};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;
use std::{iter, thread};

use hookwright_protocol::payload::{BOM, PayloadFields, PayloadScanner};

/// How long a host that leaves stdin open may take over what follows a whole value, such as its newline.
const TRAILING_INPUT_TIMEOUT: Duration = Duration::from_millis(50);
/// How long an answer waits for a payload that never becomes whole.
const PAYLOAD_TIMEOUT: Duration = Duration::from_secs(2);

/// What a hook gets of the host's stdin.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum RelayMode {
    /// Every byte, until the host closes it.
    Verbatim,
    /// No BOM, and its end as soon as it is one whole JSON value.
    SingleJsonValue,
}

/// The waiting end of a [`StdinRelay`].
pub(super) struct PendingPayload {
    scanner: Arc<Mutex<PayloadScanner>>,
    done: Receiver<()>,
}

impl PendingPayload {
    pub(super) fn relay(mode: RelayMode) -> (PendingPayload, StdinRelay) {
        let scanner = Arc::<Mutex<PayloadScanner>>::default();
        let (running, done) = mpsc::channel();
        (
            PendingPayload {
                scanner: scanner.clone(),
                done,
            },
            StdinRelay {
                scanner,
                mode,
                running,
            },
        )
    }

    /// Reads the payload when no hook will.
    pub(super) fn read_fields_from_stdin() -> PayloadFields {
        let (payload, relay) = PendingPayload::relay(RelayMode::SingleJsonValue);
        // With no thread to be had, nothing is known of the payload, and the answer still goes out.
        let _ = thread::Builder::new().spawn(move || relay.copy_to(io::sink()));
        payload.wait_for_fields()
    }

    pub(super) fn wait_for_fields(self) -> PayloadFields {
        if !io::stdin().is_terminal() {
            let _ = self.done.recv_timeout(PAYLOAD_TIMEOUT);
        }
        self.scanner
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .fields
            .clone()
    }
}

/// Reads stdin up to the end of one JSON value, or to its own end if it holds anything else.
pub(super) fn read_whole() -> (Vec<u8>, PayloadFields) {
    let (mut bytes, mut scanner) = (Vec::new(), PayloadScanner::default());
    if !io::stdin().is_terminal() {
        while let Some(chunk) = read_chunk() {
            bytes.extend_from_slice(&chunk);
            if scanner.scan(&chunk) {
                break;
            }
        }
    }
    (bytes, scanner.fields)
}

/// Copies stdin to the hook.
pub(super) struct StdinRelay {
    scanner: Arc<Mutex<PayloadScanner>>,
    mode: RelayMode,
    /// Dropped once the payload's fields are known.
    running: Sender<()>,
}

impl StdinRelay {
    pub(super) fn copy_to(self, mut hook: impl Write) {
        let mut stdin = StdinChunks::default();
        // The first bytes are held back for as long as they could be a BOM.
        let mut held_back = (self.mode == RelayMode::SingleJsonValue).then(Vec::new);
        let mut is_whole = false;
        while let Some(mut chunk) = stdin.next(is_whole.then_some(TRAILING_INPUT_TIMEOUT)) {
            is_whole = self
                .scanner
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .scan(&chunk);
            if let Some(mut held) = held_back.take() {
                held.append(&mut chunk);
                if held.len() < BOM.len() && BOM.starts_with(&held) {
                    held_back = Some(held);
                    continue;
                }
                chunk = held.strip_prefix(BOM).unwrap_or(&held).to_vec();
            }
            // A hook need not read its input; the rest is still scanned.
            let _ = hook.write_all(&chunk);
        }
        let _ = hook.write_all(&held_back.unwrap_or_default());
        drop(self.running);
        if self.mode == RelayMode::Verbatim {
            while let Some(chunk) = stdin.next(None) {
                let _ = hook.write_all(&chunk);
            }
        }
    }
}

/// Stdin, which moves to a thread of its own only when a read must be able to give up.
#[derive(Default)]
struct StdinChunks(Option<Receiver<Vec<u8>>>);

impl StdinChunks {
    fn next(&mut self, timeout: Option<Duration>) -> Option<Vec<u8>> {
        if self.0.is_none() && timeout.is_none() {
            return read_chunk();
        }
        let chunks = self.0.get_or_insert_with(|| {
            let (sender, chunks) = mpsc::sync_channel(4);
            thread::spawn(move || {
                iter::from_fn(read_chunk).try_for_each(|chunk| sender.send(chunk))
            });
            chunks
        });
        chunks.recv_timeout(timeout.unwrap_or(Duration::MAX)).ok()
    }
}

fn read_chunk() -> Option<Vec<u8>> {
    let mut chunk = vec![0; 64 << 10];
    loop {
        match io::stdin().read(&mut chunk) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                thread::sleep(Duration::from_millis(1))
            }
            Ok(length @ 1..) => {
                chunk.truncate(length);
                return Some(chunk);
            }
            _ => return None,
        }
    }
}
