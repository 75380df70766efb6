//! Estimates how many steps `brush-parser` 0.4 would take, before it is given a text.
//!
//! It reads the inside of some constructs again for each alternative that it tries, so their nesting multiplies the
//! work. A step is what one plain byte of a word costs: about half a microsecond in a debug build.

use brush_parser::Token;

const STEPS_PER_TOKEN: usize = 10;
const STEPS_PER_DOLLAR: usize = 50;

/// The constructs that are open at some point of a text.
#[derive(Default)]
struct OpenConstructs {
    /// What closes each, and how often its inside is read.
    levels: Vec<(&'static str, usize)>,
}

impl OpenConstructs {
    /// How many times the parser reads what stands inside all of them.
    fn readings(&self) -> usize {
        self.levels.last().map_or(1, |(_, readings)| *readings)
    }

    fn closer(&self) -> Option<&'static str> {
        self.levels.last().map(|(closer, _)| *closer)
    }

    fn push(&mut self, closer: &'static str, factor: usize) {
        self.levels
            .push((closer, self.readings().saturating_mul(factor)));
    }

    fn close(&mut self, closer: &str) {
        if self.closer() == Some(closer) {
            self.levels.pop();
        }
    }
}

/// Parentheses are tried as arithmetic and then as subshells, and an arm of a `case` with its `;;` and then without.
/// `if`, loops, braces and functions are read once, even before a syntax error.
pub(super) fn steps_for_tokens(tokens: &[Token]) -> usize {
    let mut open = OpenConstructs::default();
    let mut steps = 0_usize;
    for (index, token) in tokens.iter().enumerate() {
        let before = &tokens[..index];
        let after = &tokens[index + 1..];
        let mut own_steps = STEPS_PER_TOKEN + token.to_str().len() / 16;
        match token {
            Token::Operator(operator, _) if operator == "(" => open.push(")", 2),
            Token::Operator(operator, _) if operator == ")" => open.close(")"),
            Token::Word(word, _) if word == "case" && is_head_of_case(after) => {
                open.push("esac", 2)
            }
            Token::Word(word, _)
                if word == "esac" && ends_command(before) && !is_rest_of_pattern(after) =>
            {
                open.close("esac");
            }
            // Every word is tried as an assignment, which reads the index of `name[index]`.
            Token::Word(word, _) if word.trim_start_matches(is_in_name).starts_with('[') => {
                own_steps = own_steps.saturating_add(steps_for_word(word));
            }
            _ => {}
        }
        steps = steps.saturating_add(own_steps.saturating_mul(open.readings()));
    }
    steps
}

fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// Whether the tokens start with `WORD in`.
fn is_head_of_case(tokens: &[Token]) -> bool {
    tokens
        .iter()
        .skip(1)
        .map(Token::to_str)
        .find(|text| *text != "\n")
        == Some("in")
}

/// Whether a word after these tokens can be a keyword, and not an argument or an operand.
fn ends_command(tokens: &[Token]) -> bool {
    let backwards = || tokens.iter().rev().map(Token::to_str);
    matches!(
        backwards().next(),
        Some("\n" | ";" | "&" | ";;" | ";&" | ";;&")
    ) && !matches!(
        backwards().find(|text| *text != "\n"),
        Some("&&" | "||" | "[[" | "coproc")
    )
}

/// Whether the tokens start with `)`, or with `| WORD )` and the like.
fn is_rest_of_pattern(tokens: &[Token]) -> bool {
    tokens
        .iter()
        .step_by(2)
        .map(Token::to_str)
        .find(|text| *text != "|")
        == Some(")")
}

pub(super) fn steps_for_word(word: &str) -> usize {
    steps_for_text(word, None)
}

pub(super) fn steps_for_here_document(text: &str) -> usize {
    steps_for_text(text, Some(END_OF_DOCUMENT))
}

/// Stands for the closer of a here-document, which no character is.
const END_OF_DOCUMENT: &str = "";

fn steps_for_text(text: &str, outermost: Option<&'static str>) -> usize {
    let (steps, is_closed) = scan(text, outermost, true);
    if is_closed {
        return steps;
    }
    // The parser reads an unclosed expansion again as plain text, and its quotes may then quote nothing.
    steps.max(scan(text, outermost, false).0)
}

/// The steps, and whether all that the text opens is closed.
fn scan(text: &str, outermost: Option<&'static str>, heeds_quotes: bool) -> (usize, bool) {
    let mut open = OpenConstructs::default();
    let mut steps = 0_usize;
    if let Some(closer) = outermost {
        open.push(closer, 1);
    }
    let mut offset = 0;
    while let Some(c) = text[offset..].chars().next() {
        let before = &text[..offset];
        let after = &text[offset + c.len_utf8()..];
        let is_quoted = matches!(open.closer(), Some("\"" | END_OF_DOCUMENT));
        let mut length = c.len_utf8();
        match c {
            '\\' => length += after.chars().next().map_or(0, char::len_utf8),
            '\'' if heeds_quotes && !is_quoted => {
                length += after.find('\'').map_or(0, |end| end + 1)
            }
            '"' if is_quoted => open.close("\""),
            '"' if heeds_quotes => open.push("\"", 1),
            '(' if before.ends_with('$') => open.push(")", 4),
            '{' if before.ends_with('$') => open.push("}", 3),
            '[' if before.ends_with('$') => open.push("]", 3),
            '(' if !is_quoted && before.ends_with(['@', '!', '?', '+', '*']) => open.push(")", 3),
            '(' if !is_quoted => open.push(")", 2),
            // The index of `${name[index]}` is read once for each of some twenty operators that might follow it.
            '[' if open.closer() == Some("}") && before.ends_with(is_in_name) => open.push("]", 20),
            '[' if !is_quoted && before.ends_with(is_in_name) => open.push("]", 2),
            ')' => open.close(")"),
            '}' => open.close("}"),
            ']' => open.close("]"),
            _ => {}
        }
        let own_steps = if c == '$' { STEPS_PER_DOLLAR } else { length };
        steps = steps.saturating_add(own_steps.saturating_mul(open.readings()));
        offset += length;
    }
    (steps, open.closer() == outermost)
}
