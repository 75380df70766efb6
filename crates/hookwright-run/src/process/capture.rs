//! Collects one output stream of a process, without waiting for a background child to close it.
//!
//! Once the process has exited, a fence is written into its pipe. All that it wrote lies ahead of the fence,
//! so nothing is lost however late the reading thread runs.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread;
use std::time::Instant;

/// A thread that only moves bytes or waits. Each process has several, so the default stack of 2 MB would add up.
pub(super) fn small_thread() -> thread::Builder {
    thread::Builder::new().stack_size(128 << 10)
}

/// Bytes that no process writes by chance.
pub(super) fn random_fence() -> [u8; 16] {
    let random = RandomState::new();
    (u128::from(random.hash_one(0)) << 64 | u128::from(random.hash_one(1))).to_le_bytes()
}

/// What a process wrote to one stream.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct CapturedStream {
    pub bytes: Vec<u8>,
    /// How many bytes past the cap were dropped.
    pub dropped: usize,
    /// Whether a background child still had the stream open after the exit.
    pub held_open: bool,
}

impl CapturedStream {
    fn append_capped(&mut self, bytes: &[u8], cap: usize) {
        let room = cap.saturating_sub(self.bytes.len()).min(bytes.len());
        self.bytes.extend_from_slice(&bytes[..room]);
        self.dropped += bytes.len() - room;
    }
}

#[derive(Default)]
struct CaptureState {
    captured: CapturedStream,
    /// The fence, while it is on its way through the pipe.
    fence: Option<[u8; 16]>,
    /// Bytes that may turn out to be the start of the fence.
    undecided: Vec<u8>,
    ended: bool,
}

impl CaptureState {
    fn push_chunk(&mut self, chunk: &[u8], cap: usize) {
        let Some(fence) = self.fence else {
            return self.captured.append_capped(chunk, cap);
        };
        let mut bytes = std::mem::take(&mut self.undecided);
        bytes.extend_from_slice(chunk);
        if let Some(start) = bytes
            .windows(fence.len())
            .position(|window| window == fence)
        {
            bytes.drain(start..start + fence.len());
            self.fence = None;
        } else {
            self.undecided = bytes.split_off(bytes.len().saturating_sub(fence.len()));
        }
        self.captured.append_capped(&bytes, cap);
    }
}

type SharedCaptureState = Arc<(Mutex<CaptureState>, Condvar)>;

pub(super) struct Capture {
    shared: SharedCaptureState,
    fence_writer: PipeWriter,
}

impl Capture {
    /// Also gives the end of the pipe that the process writes to.
    pub(super) fn open(cap: usize) -> io::Result<(Capture, PipeWriter)> {
        let (reader, writer) = io::pipe()?;
        let capture = Capture {
            shared: SharedCaptureState::default(),
            fence_writer: writer.try_clone()?,
        };
        let shared = capture.shared.clone();
        small_thread().spawn(move || drain(reader, &shared, cap))?;
        Ok((capture, writer))
    }

    pub(super) fn has_overflowed(&self) -> bool {
        self.shared
            .0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .captured
            .dropped
            > 0
    }

    /// Call after the exit. Waits for the fence, and then for the end of the stream until `deadline`.
    pub(super) fn finish(self, deadline: Instant) -> CapturedStream {
        let Capture {
            shared,
            mut fence_writer,
        } = self;
        let (mutex, changed) = &*shared;
        let lock = || mutex.lock().unwrap_or_else(PoisonError::into_inner);
        let fence = random_fence();
        lock().fence = Some(fence);
        let _ = fence_writer.write_all(&fence);
        drop(fence_writer);
        let fenced = changed.wait_while(lock(), |state| state.fence.is_some() && !state.ended);
        let time_left = deadline.saturating_duration_since(Instant::now());
        let waited = changed.wait_timeout_while(
            fenced.unwrap_or_else(PoisonError::into_inner),
            time_left,
            |state| !state.ended,
        );
        let (mut state, _) = waited.unwrap_or_else(PoisonError::into_inner);
        CapturedStream {
            held_open: !state.ended,
            ..std::mem::take(&mut state.captured)
        }
    }
}

fn drain(mut reader: PipeReader, shared: &SharedCaptureState, cap: usize) {
    let (mutex, changed) = &**shared;
    let mut chunk = vec![0; 16 << 10];
    loop {
        let length = match reader.read(&mut chunk) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            result => result.unwrap_or(0),
        };
        let mut state = mutex.lock().unwrap_or_else(PoisonError::into_inner);
        state.push_chunk(&chunk[..length], cap);
        state.ended = length == 0;
        changed.notify_one();
        if state.ended || Arc::strong_count(shared) == 1 {
            return;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fence_is_removed_wherever_a_read_splits_it() {
        let fence = *b"0123456789abcdef";
        let stream = [b"before".as_slice(), &fence, b"after"].concat();
        for split in 0..stream.len() {
            let mut state = CaptureState {
                fence: Some(fence),
                ..CaptureState::default()
            };
            state.push_chunk(&stream[..split], 8);
            state.push_chunk(&stream[split..], 8);
            assert_eq!(
                (state.captured.bytes.as_slice(), state.captured.dropped),
                (&b"beforeaf"[..], 3)
            );
        }
    }
}
