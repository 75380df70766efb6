//! Passes the host's payload on as it arrives, and picks the event and the session out of it on the way.

use std::io::{self, IsTerminal, Read, Write};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

pub(super) const BOM: &[u8] = "\u{feff}".as_bytes();
/// How long a host that leaves stdin open may take over what follows a whole value, such as its newline.
const LINGER: Duration = Duration::from_millis(50);
/// How long an answer waits for a payload that never becomes whole.
const PATIENCE: Duration = Duration::from_secs(2);
/// Longer strings are not the ones looked for.
const LONGEST_FACT: usize = 200;

/// What the launcher needs to know of a payload.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Facts {
    pub event: Option<String>,
    pub session: Option<String>,
}

/// What a hook gets of the host's stdin.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Passing {
    /// Every byte, until the host closes it.
    Untouched,
    /// No BOM, and its end as soon as it is one whole JSON value.
    OneValue,
}

/// The waiting end of a [`Relay`].
pub(super) struct Payload {
    scanner: Arc<Mutex<Scanner>>,
    done: Receiver<()>,
}

impl Payload {
    pub(super) fn relay(passing: Passing) -> (Payload, Relay) {
        let (scanner, (running, done)) = (Arc::<Mutex<Scanner>>::default(), mpsc::channel());
        (Payload { scanner: scanner.clone(), done }, Relay { scanner, passing, running })
    }

    /// Reads the payload when no hook will.
    pub(super) fn skim() -> Facts {
        let (payload, relay) = Payload::relay(Passing::OneValue);
        thread::spawn(move || relay.copy_to(io::sink()));
        payload.facts()
    }

    pub(super) fn facts(self) -> Facts {
        if !io::stdin().is_terminal() {
            let _ = self.done.recv_timeout(PATIENCE);
        }
        self.scanner.lock().unwrap_or_else(PoisonError::into_inner).facts.clone()
    }
}

/// Copies stdin to the hook.
pub(super) struct Relay {
    scanner: Arc<Mutex<Scanner>>,
    passing: Passing,
    /// Dropped once the facts are in.
    running: Sender<()>,
}

impl Relay {
    pub(super) fn copy_to(self, mut hook: impl Write) {
        let chunks = read_stdin();
        // The first bytes are held back for as long as they could be a BOM.
        let mut opening = (self.passing == Passing::OneValue).then(Vec::new);
        let mut is_whole = false;
        while let Ok(mut chunk) = chunks.recv_timeout(if is_whole { LINGER } else { Duration::MAX }) {
            is_whole = self.scanner.lock().unwrap_or_else(PoisonError::into_inner).scan(&chunk);
            if let Some(mut held) = opening.take() {
                held.append(&mut chunk);
                if held.len() < BOM.len() && BOM.starts_with(&held) {
                    opening = Some(held);
                    continue;
                }
                chunk = held.strip_prefix(BOM).unwrap_or(&held).to_vec();
            }
            // A hook need not read its input; the rest is still scanned.
            let _ = hook.write_all(&chunk);
        }
        let _ = hook.write_all(&opening.unwrap_or_default());
        drop(self.running);
        if self.passing == Passing::Untouched {
            chunks.iter().for_each(|chunk| drop(hook.write_all(&chunk)));
        }
    }
}

fn read_stdin() -> Receiver<Vec<u8>> {
    let (sender, chunks) = mpsc::sync_channel(4);
    thread::spawn(move || {
        let mut buffer = vec![0; 64 << 10];
        loop {
            match io::stdin().read(&mut buffer) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                    thread::sleep(Duration::from_millis(1))
                }
                Ok(length @ 1..) if sender.send(buffer[..length].to_vec()).is_ok() => {}
                _ => return,
            }
        }
    });
    chunks
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
enum Place {
    #[default]
    Before,
    Inside,
    InString,
    AfterBackslash,
    After,
    /// Not one JSON object or array, so only the end of stdin ends it.
    Astray,
}

/// Follows the brackets and strings of a JSON value without keeping it.
#[derive(Debug, Default)]
struct Scanner {
    place: Place,
    depth: usize,
    string: Vec<u8>,
    /// The key whose value comes next.
    key: Option<Vec<u8>>,
    facts: Facts,
}

impl Scanner {
    /// Whether all that was scanned is exactly one value.
    fn scan(&mut self, chunk: &[u8]) -> bool {
        let mut rest = chunk;
        while let Some((&byte, after)) = rest.split_first().filter(|_| self.place != Place::Astray) {
            self.place = self.step(byte);
            rest = after;
            if self.place == Place::InString && self.string.len() >= LONGEST_FACT {
                rest =
                    &rest[rest.iter().position(|byte| matches!(byte, b'"' | b'\\')).unwrap_or(rest.len())..];
            }
        }
        self.place == Place::After
    }

    fn step(&mut self, byte: u8) -> Place {
        match (self.place, byte) {
            (Place::InString, b'\\') => return Place::AfterBackslash,
            (Place::InString, b'"') => self.end_string(),
            (Place::InString | Place::AfterBackslash, _) => {
                self.string.extend((self.string.len() < LONGEST_FACT).then_some(byte));
                return Place::InString;
            }
            (Place::Before | Place::Inside, b'{' | b'[') => self.depth += 1,
            (Place::Inside, b'}' | b']') => self.depth -= 1,
            (Place::Inside, b'"') => {
                self.string.clear();
                return Place::InString;
            }
            (Place::Inside, b':') => self.key = Some(std::mem::take(&mut self.string)),
            (Place::Inside, b',') => self.key = None,
            (Place::Inside, _) => {}
            (Place::Before, _) if BOM.contains(&byte) => return Place::Before,
            (place, _) if byte.is_ascii_whitespace() => return place,
            _ => return Place::Astray,
        }
        if self.depth == 0 { Place::After } else { Place::Inside }
    }

    fn end_string(&mut self) {
        let fact = match self.key.take().filter(|_| self.depth == 1).as_deref() {
            Some(b"hook_event_name") => &mut self.facts.event,
            Some(b"session_id") => &mut self.facts.session,
            _ => return,
        };
        *fact = Some(String::from_utf8_lossy(&self.string).into_owned());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_whole_only_at_its_own_end() {
        let payload =
            br#"{"a":"}\"","session_id":"s","hook_event_name":"Stop","b":[{"hook_event_name":"No"}]}"#;
        let mut scanner = Scanner::default();
        let whole: Vec<_> = [BOM, payload].concat().iter().map(|byte| scanner.scan(&[*byte])).collect();
        assert_eq!(whole.iter().position(|whole| *whole), Some(whole.len() - 1));
        assert_eq!(scanner.facts, Facts { event: Some("Stop".into()), session: Some("s".into()) });
        assert!(scanner.scan(b"\r\n") && !scanner.scan(b"{}"));
        assert!(!Scanner::default().scan(b"text {}"));
    }
}
