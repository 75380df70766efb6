//! Finds the end of a JSON payload as it streams past, and picks the event and the session out of it.

pub(super) const BOM: &[u8] = "\u{feff}".as_bytes();
/// Longer strings are not the ones looked for.
const LONGEST_FACT: usize = 200;

/// What the launcher needs to know of a payload.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Facts {
    pub event: Option<String>,
    pub session: Option<String>,
    /// Those of [`TELLING_KEYS`] that it has at its top.
    pub keys: Vec<&'static str>,
}

/// The keys by which one host's payloads differ from another's.
const TELLING_KEYS: [&str; 4] = [
    "cursor_version",
    "sessionId",
    "timestamp",
    "transcript_path",
];

impl Facts {
    pub(super) fn has(&self, key: &str) -> bool {
        self.keys.contains(&key)
    }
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
pub(super) struct Scanner {
    place: Place,
    depth: usize,
    string: Vec<u8>,
    /// The key whose value comes next.
    key: Option<Vec<u8>>,
    pub facts: Facts,
}

impl Scanner {
    /// Whether all that was scanned is exactly one value.
    pub(super) fn scan(&mut self, chunk: &[u8]) -> bool {
        let mut rest = chunk;
        while let Some((&byte, after)) = rest.split_first().filter(|_| self.place != Place::Astray)
        {
            self.place = self.step(byte);
            rest = after;
            if self.place == Place::InString && self.string.len() >= LONGEST_FACT {
                rest = &rest[plain_length(rest)..];
            }
        }
        self.place == Place::After
    }

    fn step(&mut self, byte: u8) -> Place {
        match (self.place, byte) {
            (Place::InString, b'\\') => return Place::AfterBackslash,
            (Place::InString, b'"') => self.end_string(),
            (Place::InString | Place::AfterBackslash, _) => {
                self.string
                    .extend((self.string.len() < LONGEST_FACT).then_some(byte));
                return Place::InString;
            }
            (Place::Before | Place::Inside, b'{' | b'[') => self.depth += 1,
            (Place::Inside, b'}' | b']') => self.depth -= 1,
            (Place::Inside, b'"') => {
                self.string.clear();
                return Place::InString;
            }
            (Place::Inside, b':') => self.end_key(),
            (Place::Inside, b',') => self.key = None,
            (Place::Inside, _) => {}
            (Place::Before, _) if BOM.contains(&byte) => return Place::Before,
            (place, _) if byte.is_ascii_whitespace() => return place,
            _ => return Place::Astray,
        }
        if self.depth == 0 {
            Place::After
        } else {
            Place::Inside
        }
    }

    fn end_key(&mut self) {
        let telling = TELLING_KEYS
            .into_iter()
            .find(|key| key.as_bytes() == self.string);
        if let Some(key) = telling
            && self.depth == 1
            && !self.facts.has(key)
        {
            self.facts.keys.push(key);
        }
        self.key = Some(std::mem::take(&mut self.string));
    }

    fn end_string(&mut self) {
        let fact = match self.key.take().filter(|_| self.depth == 1).as_deref() {
            Some(b"hook_event_name" | b"hookName") => &mut self.facts.event,
            Some(b"session_id" | b"sessionId" | b"conversation_id") => &mut self.facts.session,
            _ => return,
        };
        *fact = Some(String::from_utf8_lossy(&self.string).into_owned());
    }
}

/// How much of the rest of a string can be skipped: up to its closing quote, or to an escape that is cut in two.
fn plain_length(rest: &[u8]) -> usize {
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
        let mut scanner = Scanner::default();
        let whole: Vec<_> = [BOM, payload]
            .concat()
            .iter()
            .map(|byte| scanner.scan(&[*byte]))
            .collect();
        assert_eq!(whole.iter().position(|whole| *whole), Some(whole.len() - 1));
        assert_eq!(
            scanner.facts,
            Facts {
                event: Some("Stop".into()),
                session: Some("s".into()),
                keys: Vec::new()
            }
        );
        assert!(scanner.scan(b"\r\n") && !scanner.scan(b"{}"));
        assert!(!Scanner::default().scan(b"text {}"));
    }

    proptest::proptest! {
        #[test]
        fn a_long_string_ends_where_it_should_however_it_is_cut(text in r#"["\\}a]{150,300}"#, size in 1..400usize) {
            let payload = format!(r#"{{"a":{},"session_id":"s"}}"#, serde_json::json!(text));
            let mut scanner = Scanner::default();
            let whole: Vec<_> = payload.as_bytes().chunks(size).map(|chunk| scanner.scan(chunk)).collect();
            proptest::prop_assert_eq!(whole.iter().position(|whole| *whole), Some(whole.len() - 1));
            proptest::prop_assert_eq!(scanner.facts.session.as_deref(), Some("s"));
        }
    }
}
