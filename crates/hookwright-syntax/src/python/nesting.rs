//! Bounds the size and depth of the parser's tree, from the tokens alone.

use ruff_python_ast::token::TokenKind as Token;
use ruff_python_parser::Mode;
use ruff_python_parser::lexer::lex;

/// The parser and the translation take about 200 bytes for each.
const MAX_TOKENS: usize = 250_000;
/// Brackets, blocks, and the tokens of one item of a list or one line, each of which may add a level to the tree.
const MAX_LEVELS: usize = 4_000;

/// Why the text is not to be parsed, if it is not.
pub(super) fn exceeded_limit(text: &str) -> Option<&'static str> {
    if text.len() < MAX_LEVELS {
        return None;
    }
    let mut lexer = lex(text, Mode::Module);
    // The depth at the start of each open bracket's current item.
    let mut item_starts = vec![0];
    let mut depth = 0;
    for _ in 0..MAX_TOKENS {
        match lexer.next_token() {
            Token::EndOfFile => return None,
            Token::Lpar | Token::Lsqb | Token::Lbrace | Token::Indent | Token::Lambda => {
                depth += 1;
                item_starts.push(depth);
            }
            Token::Rpar | Token::Rsqb | Token::Rbrace | Token::Dedent if item_starts.len() > 1 => {
                depth = item_starts.pop().unwrap_or_default();
            }
            Token::Comma | Token::Newline | Token::Semi => {
                depth = item_starts.last().copied().unwrap_or_default()
            }
            Token::String | Token::Comment | Token::NonLogicalNewline | Token::Name => {}
            _ => depth += 1,
        }
        if depth > MAX_LEVELS {
            return Some("nests too deep");
        }
    }
    Some("has more code than hookwright holds in memory")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_nests_counts_and_what_repeats_does_not() {
        for nesting in ["(", "a+", "not ", "a.", "lambda a,b:", "f()", "f'{"] {
            assert!(
                exceeded_limit(&nesting.repeat(5_000)).is_some(),
                "{nesting}"
            );
        }
        for flat in ["a = f(1)\n", "1,", "if a:\n  b\n", "'('\n"] {
            assert_eq!(exceeded_limit(&flat.repeat(5_000)), None, "{flat}");
        }
    }
}
