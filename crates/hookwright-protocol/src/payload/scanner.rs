//! Finds the end of a JSON payload as it streams past, and picks the event, the session and the tool out of it.

use crate::spec::SenderSigns;
use crate::{EventKind, HostName, event_kind};

pub const BOM: &[u8] = "\u{feff}".as_bytes();
/// Longer strings are not the ones looked for.
const MAX_FIELD_LENGTH: usize = 200;
/// More than any host's payload has at its top.
const MAX_KEYS: usize = 64;

/// What the launcher needs to know of a payload.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct PayloadFields {
    pub event: Option<String>,
    pub session: Option<String>,
    pub tool: Option<String>,
    /// The id of the tool call, which not every host gives.
    pub call: Option<String>,
    /// The keys at its top.
    keys: Vec<Vec<u8>>,
}

impl PayloadFields {
    /// Those of a whole payload.
    pub fn of(text: &str) -> Self {
        let mut scanner = PayloadScanner::default();
        scanner.scan(text.as_bytes());
        scanner.fields
    }

    /// The host that sent it. `is_set` tells whether the hook has a variable.
    pub fn sender(&self, is_set: &dyn Fn(&str) -> bool) -> HostName {
        let signs = self.signs(is_set);
        let mut hosts = HostName::ALL.into_iter().rev();
        let found = hosts.find(|host| (host.spec().payloads.is_own)(&signs));
        found.unwrap_or_default()
    }

    /// The host that an entry names, unless that is the one whose files other hosts read too. Then it is the sender.
    pub fn running_host(&self, named: Option<HostName>, is_set: &dyn Fn(&str) -> bool) -> HostName {
        match named {
            Some(host) if host != HostName::default() => host,
            _ => self.sender(is_set),
        }
    }

    pub fn event_kind(&self) -> EventKind {
        self.event.as_deref().map_or(EventKind::Other, event_kind)
    }

    fn signs<'a>(&'a self, has_variable: &'a dyn Fn(&str) -> bool) -> SenderSigns<'a> {
        SenderSigns {
            event: self.event.as_deref(),
            keys: &self.keys,
            has_variable,
        }
    }

    fn infer_event(&mut self) {
        if self.event.is_none() {
            let mut pairs = self.sender(&|_| false).spec().payloads.events_by_key.iter();
            let found = pairs.find(|(key, _)| self.signs(&|_| false).has_key(key));
            self.event = found.map(|(_, event)| (*event).to_owned());
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
enum ScanState {
    #[default]
    Before,
    Inside,
    InString,
    AfterBackslash,
    After,
    /// Not one JSON object or array, so only the end of stdin ends it.
    NotJson,
}

/// Follows the brackets and strings of a JSON value without keeping it.
#[derive(Debug, Default)]
pub struct PayloadScanner {
    state: ScanState,
    depth: usize,
    string: Vec<u8>,
    /// The key whose value comes next.
    key: Option<Vec<u8>>,
    pub fields: PayloadFields,
}

impl PayloadScanner {
    /// Whether all that was scanned is exactly one value.
    pub fn scan(&mut self, chunk: &[u8]) -> bool {
        let mut rest = chunk;
        while self.state != ScanState::NotJson
            && let Some((&byte, after)) = rest.split_first()
        {
            self.state = self.step(byte);
            rest = after;
            if self.state == ScanState::InString && self.string.len() >= MAX_FIELD_LENGTH {
                rest = &rest[skippable_length(rest)..];
            }
        }
        self.state == ScanState::After
    }

    fn step(&mut self, byte: u8) -> ScanState {
        match (self.state, byte) {
            (ScanState::InString, b'\\') => return ScanState::AfterBackslash,
            (ScanState::InString, b'"') => self.end_string(),
            (ScanState::InString | ScanState::AfterBackslash, _) => {
                if self.string.len() < MAX_FIELD_LENGTH {
                    self.string.push(byte);
                }
                return ScanState::InString;
            }
            (ScanState::Before | ScanState::Inside, b'{' | b'[') => self.depth += 1,
            (ScanState::Inside, b'}' | b']') => self.depth -= 1,
            (ScanState::Inside, b'"') => {
                self.string.clear();
                return ScanState::InString;
            }
            (ScanState::Inside, b':') => self.end_key(),
            (ScanState::Inside, b',') => self.key = None,
            (ScanState::Inside, _) => {}
            (ScanState::Before, _) if BOM.contains(&byte) => return ScanState::Before,
            (state, _) if byte.is_ascii_whitespace() => return state,
            _ => return ScanState::NotJson,
        }
        if self.depth == 0 {
            self.fields.infer_event();
            ScanState::After
        } else {
            ScanState::Inside
        }
    }

    fn end_key(&mut self) {
        if self.depth == 1 && self.fields.keys.len() < MAX_KEYS {
            self.fields.keys.push(self.string.clone());
        }
        self.key = Some(std::mem::take(&mut self.string));
    }

    fn end_string(&mut self) {
        let key = self.key.take();
        if self.depth != 1 {
            return;
        }
        let field = match key.as_deref() {
            Some(b"hook_event_name" | b"hookName") => &mut self.fields.event,
            Some(b"session_id" | b"sessionId" | b"conversation_id") => &mut self.fields.session,
            Some(b"tool_name" | b"toolName") => &mut self.fields.tool,
            Some(b"tool_use_id") => &mut self.fields.call,
            _ => return,
        };
        *field = Some(String::from_utf8_lossy(&self.string).into_owned());
    }
}

/// How much of the rest of a string can be skipped: up to its closing quote, or to an escape that is cut in two.
fn skippable_length(rest: &[u8]) -> usize {
    let is_escaped = |at: usize| {
        rest[..at]
            .iter()
            .rev()
            .take_while(|byte| **byte == b'\\')
            .count()
            % 2
            == 1
    };
    let closing = memchr::memchr_iter(b'"', rest).find(|at| !is_escaped(*at));
    closing.unwrap_or_else(|| rest.len() - usize::from(is_escaped(rest.len())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_whole_only_at_its_own_end() {
        let payload =
            br#"{"a":"}\"","session_id":"s","hook_event_name":"Stop","b":[{"hook_event_name":"No"}]}"#;
        let mut scanner = PayloadScanner::default();
        let whole: Vec<_> = [BOM, payload]
            .concat()
            .iter()
            .map(|byte| scanner.scan(&[*byte]))
            .collect();
        assert_eq!(whole.iter().position(|whole| *whole), Some(whole.len() - 1));
        assert_eq!(
            scanner.fields,
            PayloadFields {
                event: Some("Stop".into()),
                session: Some("s".into()),
                tool: None,
                call: None,
                keys: ["a", "session_id", "hook_event_name", "b"]
                    .map(Vec::from)
                    .into()
            }
        );
        assert!(scanner.scan(b"\r\n") && !scanner.scan(b"{}"));
        assert!(!PayloadScanner::default().scan(b"text {}"));
    }

    proptest::proptest! {
        #[test]
        fn a_long_string_ends_where_it_should_however_it_is_cut(text in r#"["\\}a]{150,300}"#, size in 1..400usize) {
            let payload = format!(r#"{{"a":{},"session_id":"s"}}"#, serde_json::json!(text));
            let mut scanner = PayloadScanner::default();
            let whole: Vec<_> = payload.as_bytes().chunks(size).map(|chunk| scanner.scan(chunk)).collect();
            proptest::prop_assert_eq!(whole.iter().position(|whole| *whole), Some(whole.len() - 1));
            proptest::prop_assert_eq!(scanner.fields.session.as_deref(), Some("s"));
        }
    }
}
