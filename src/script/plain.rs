//! A short cut for the commonest words. The parser backtracks, and needs a hundred times as long for `"${ROOT}/x"`.

use brush_parser::word::{Parameter, ParameterExpr, WordPiece, WordPieceWithSource};

pub(super) fn is_special(byte: u8) -> bool {
    matches!(byte, b'$' | b'`' | b'\'' | b'"' | b'\\' | b'~')
}

/// What the parser would make of a word that has only plain text, `$NAME`, `${NAME}` and quotes.
pub(super) fn pieces(raw: &str) -> Option<Vec<WordPieceWithSource>> {
    between(raw, 0, false)
}

/// The pieces from `at` to the end of `raw`.
fn between(raw: &str, mut at: usize, is_quoted: bool) -> Option<Vec<WordPieceWithSource>> {
    let mut pieces = Vec::new();
    while at < raw.len() {
        let rest = &raw[at..];
        let (length, piece) = match rest.bytes().position(is_special).unwrap_or(rest.len()) {
            0 if rest.starts_with('"') => {
                let close = rest[1..].find('"')? + 1;
                (close + 1, WordPiece::DoubleQuotedSequence(between(&raw[..at + close], at + 1, true)?))
            }
            0 if rest.starts_with('\'') && !is_quoted => {
                let (text, _) = rest[1..].split_once('\'')?;
                (text.len() + 2, WordPiece::SingleQuotedText(text.into()))
            }
            0 => variable(rest)?,
            length => (length, WordPiece::Text(rest[..length].into())),
        };
        pieces.push(WordPieceWithSource { piece, start_index: at, end_index: at + length });
        at += length;
    }
    Some(pieces)
}

fn variable(text: &str) -> Option<(usize, WordPiece)> {
    let (rest, closing) = text.strip_prefix("${").map_or((text.strip_prefix('$')?, ""), |rest| (rest, "}"));
    let length = rest.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count();
    let (name, after) = rest.split_at(length);
    let after = after.strip_prefix(closing).filter(|_| name.starts_with(|c: char| !c.is_ascii_digit()))?;
    let expression = ParameterExpr::Parameter { parameter: Parameter::Named(name.into()), indirect: false };
    Some((text.len() - after.len(), WordPiece::ParameterExpansion(expression)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(raw: &str) -> String {
        format!("{:?}", brush_parser::word::parse(raw, &Default::default()).ok())
    }

    #[test]
    fn the_usual_words_take_the_short_cut() {
        for raw in [r#""${ROOT}/a b.sh""#, r#""$ROOT"/x"#, "${ROOT}/é", r#""""#, r#"'{"a": "$b"}'"#] {
            assert_eq!(format!("{:?}", pieces(raw)), parsed(raw));
        }
    }

    proptest::proptest! {
        #![proptest_config(proptest::test_runner::Config::with_cases(3_000))]
        #[test]
        fn it_agrees_with_the_parser(raw in r#"(["'a1_é/:=*?@!#(){}\[\]| \n-]|\$[A_1]|\$\{[A_1]b?\}|[$'`\\~]"?){1,7}"#) {
            if let Some(pieces) = pieces(&raw) {
                proptest::prop_assert_eq!(format!("{:?}", Some(pieces)), parsed(&raw));
            }
        }
    }
}
