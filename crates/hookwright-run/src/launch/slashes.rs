//! `--forward-slashes`: holds the payload back until it is whole, and hands it on with `/` in its paths.

use std::io::{self, Write};

use hookwright_protocol::payload::{PayloadScanner, with_forward_slashes};

/// Stands before the hook's stdin. Input that is no JSON object reaches the hook unchanged.
pub(super) struct SlashWriter<W: Write> {
    hook: W,
    scanner: PayloadScanner,
    /// `None` once the payload has been handed on.
    held_back: Option<Vec<u8>>,
}

impl<W: Write> SlashWriter<W> {
    pub(super) fn new(hook: W) -> Self {
        Self {
            hook,
            scanner: PayloadScanner::default(),
            held_back: Some(Vec::new()),
        }
    }

    fn hand_on(&mut self) -> io::Result<()> {
        let payload = self.held_back.take().unwrap_or_default();
        self.hook
            .write_all(&with_forward_slashes(&payload).unwrap_or(payload))
    }
}

impl<W: Write> Write for SlashWriter<W> {
    fn write(&mut self, chunk: &[u8]) -> io::Result<usize> {
        let Some(held_back) = &mut self.held_back else {
            return self.hook.write(chunk);
        };
        held_back.extend_from_slice(chunk);
        if self.scanner.scan(chunk) {
            self.hand_on()?;
        }
        Ok(chunk.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.hook.flush()
    }
}

impl<W: Write> Drop for SlashWriter<W> {
    fn drop(&mut self) {
        // A hook need not read its input.
        let _ = self.hand_on();
    }
}
