//! Detects and converts the encodings and line ends that editors and shells save text in.

const BOM: char = '\u{feff}';

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf8Bom,
    Utf16 { big_endian: bool, bom: bool },
}

impl Encoding {
    pub fn detect(bytes: &[u8]) -> Self {
        match bytes {
            [0xEF, 0xBB, 0xBF, ..] => Self::Utf8Bom,
            [0xFF, 0xFE, ..] => Self::Utf16 {
                big_endian: false,
                bom: true,
            },
            [0xFE, 0xFF, ..] => Self::Utf16 {
                big_endian: true,
                bom: true,
            },
            [1..=0x7E, 0, 1..=0x7E, 0, ..] => Self::Utf16 {
                big_endian: false,
                bom: false,
            },
            [0, 1..=0x7E, 0, 1..=0x7E, ..] => Self::Utf16 {
                big_endian: true,
                bom: false,
            },
            _ => Self::Utf8,
        }
    }

    /// The text, without its byte-order mark, and whether it encodes back to exactly `bytes`.
    pub fn decode(self, bytes: &[u8]) -> (String, bool) {
        let utf8 = |bytes| match str::from_utf8(bytes) {
            Ok(text) => (text.into(), true),
            Err(_) => (String::from_utf8_lossy(bytes).into_owned(), false),
        };
        let text = match self {
            Self::Utf8 => return utf8(bytes),
            Self::Utf8Bom => return utf8(&bytes[3..]),
            Self::Utf16 { big_endian, bom } => {
                let to_unit = if big_endian {
                    u16::from_be_bytes
                } else {
                    u16::from_le_bytes
                };
                let pairs = bytes.as_chunks().0.iter().skip(usize::from(bom));
                String::from_utf16_lossy(&pairs.map(|pair| to_unit(*pair)).collect::<Vec<_>>())
            }
        };
        let is_lossless = self.encode(&text) == bytes;
        (text, is_lossless)
    }

    pub fn encode(self, text: &str) -> Vec<u8> {
        match self {
            Self::Utf8 => text.into(),
            Self::Utf8Bom => format!("{BOM}{text}").into(),
            Self::Utf16 { big_endian, bom } => {
                let to_bytes = if big_endian {
                    u16::to_be_bytes
                } else {
                    u16::to_le_bytes
                };
                let mut bytes = Vec::new();
                if bom {
                    bytes.extend(to_bytes(BOM as u16));
                }
                bytes.extend(text.encode_utf16().flat_map(to_bytes));
                bytes
            }
        }
    }

    /// `bytes` as UTF-8 with no byte-order mark, unless that would lose something.
    pub fn to_plain_utf8(bytes: &[u8]) -> Option<Vec<u8>> {
        match Self::detect(bytes) {
            Self::Utf8 => Some(bytes.into()),
            Self::Utf8Bom => Some(bytes[3..].into()),
            utf16 => {
                let (text, is_lossless) = utf16.decode(bytes);
                is_lossless.then(|| text.into())
            }
        }
    }

    /// Completes "the file is saved ...".
    pub fn describe(self) -> &'static str {
        match self {
            Self::Utf8 => "as UTF-8",
            Self::Utf8Bom => "with an invisible byte-order mark (BOM) at its start",
            Self::Utf16 { .. } => "as UTF-16",
        }
    }
}

/// `bytes` with every carriage return that ends a line removed.
pub fn without_carriage_returns(bytes: &[u8]) -> Vec<u8> {
    let mut clean = Vec::with_capacity(bytes.len());
    for line in bytes.split_inclusive(|byte| *byte == b'\n') {
        let body = line.strip_suffix(b"\n").unwrap_or(line);
        let kept = body
            .iter()
            .rposition(|byte| *byte != b'\r')
            .map_or(0, |last| last + 1);
        clean.extend(&body[..kept]);
        clean.extend(&line[body.len()..]);
    }
    clean
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_is_recognised_and_round_trips() {
        let utf16 = [(false, true), (true, true), (false, false), (true, false)];
        let utf16 = utf16.map(|(big_endian, bom)| Encoding::Utf16 { big_endian, bom });
        for encoding in [Encoding::Utf8, Encoding::Utf8Bom].into_iter().chain(utf16) {
            let bytes = encoding.encode("{\"é\": \"🙂\"}");
            assert_eq!(Encoding::detect(&bytes), encoding);
            assert_eq!(encoding.decode(&bytes), ("{\"é\": \"🙂\"}".into(), true));
        }
    }

    #[test]
    fn a_lossy_reading_says_so() {
        assert!(!Encoding::Utf8.decode(b"caf\xE9").1);
        assert_eq!(Encoding::to_plain_utf8(b"\xFF\xFEa\0b"), None);
    }

    #[test]
    fn only_line_ending_carriage_returns_go() {
        assert_eq!(
            without_carriage_returns(b"a\r\nb\rc\r\r\n\r\nd\r"),
            b"a\nb\rc\n\nd"
        );
    }
}
