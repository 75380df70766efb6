//! Finds the end of a JSON payload as it streams past, and picks the event and the session out of it.

pub const BOM: &[u8] = "\u{feff}".as_bytes();
/// Longer strings are not the ones looked for.
const MAX_FIELD_LENGTH: usize = 200;

/// What the launcher needs to know of a payload.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct PayloadFields {
    pub event: Option<String>,
    pub session: Option<String>,
    /// Those of [`HOST_MARKER_KEYS`] that it has at its top.
    marker_keys: Vec<&'static str>,
}

/// The keys by which one host's payloads differ from another's.
const HOST_MARKER_KEYS: [&str; 4] = [
    "cursor_version",
    "sessionId",
    "timestamp",
    "transcript_path",
];

impl PayloadFields {
    /// Copilot CLI and Cursor may spell an event with a small first letter.
    pub(crate) fn is_event(&self, name: &str) -> bool {
        self.event
            .as_deref()
            .is_some_and(|event| event.eq_ignore_ascii_case(name))
    }

    pub fn is_permission_request(&self) -> bool {
        self.is_event("PermissionRequest")
    }

    pub(crate) fn has_marker_key(&self, key: &str) -> bool {
        self.marker_keys.contains(&key)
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
            ScanState::After
        } else {
            ScanState::Inside
        }
    }

    fn end_key(&mut self) {
        let marker = HOST_MARKER_KEYS
            .into_iter()
            .find(|key| key.as_bytes() == self.string);
        if let Some(key) = marker
            && self.depth == 1
            && !self.fields.has_marker_key(key)
        {
            self.fields.marker_keys.push(key);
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
                marker_keys: Vec::new()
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
