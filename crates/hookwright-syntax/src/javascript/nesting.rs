//! Estimates how deep the parser will recurse, since it has no limit of its own.

/// Brackets within brackets.
const MAX_BRACKETS: usize = 300;
/// Brackets, and the operators and keywords that take the rest of an expression or statement as their operand.
const MAX_LEVELS: usize = 2_000;

/// What is open inside one pair of brackets.
#[derive(Default)]
struct Level {
    bracket: u8,
    /// It is the head of an `if` or a loop, so a statement follows it.
    is_head: bool,
    operators: usize,
    elses: usize,
}

#[derive(Default)]
struct Scanner<'a> {
    outer: Vec<Level>,
    level: Level,
    /// The sum over `outer`.
    outer_depth: usize,
    /// An operand has just ended, so a `/` divides.
    is_after_operand: bool,
    is_after_line_or_block: bool,
    last_word: &'a [u8],
}

pub(super) fn nests_too_deep(text: &str) -> bool {
    let mut scanner = Scanner::default();
    let mut rest = text.as_bytes();
    while !rest.is_empty() {
        let length = scanner.take_token(rest);
        rest = &rest[length.min(rest.len())..];
        if scanner.outer.len() > MAX_BRACKETS
            || scanner.outer_depth + scanner.level.depth() > MAX_LEVELS
        {
            return true;
        }
    }
    false
}

impl Level {
    fn depth(&self) -> usize {
        1 + self.operators + self.elses
    }
}

impl<'a> Scanner<'a> {
    /// Returns the token's length.
    fn take_token(&mut self, rest: &'a [u8]) -> usize {
        match rest {
            [b' ' | b'\t' | b'\r', ..] => return 1,
            [b'\n', ..] => {
                self.is_after_line_or_block = true;
                return 1;
            }
            [b'/', b'/', ..] => return memchr::memchr(b'\n', rest).unwrap_or(rest.len()),
            [b'/', b'*', tail @ ..] => {
                return memchr::memmem::find(tail, b"*/").map_or(rest.len(), |end| end + 4);
            }
            [first, ..] if is_word_byte(*first) => return self.take_word(rest),
            _ => {}
        }
        let was_after_operand = std::mem::replace(&mut self.is_after_operand, false);
        let word_before = std::mem::take(&mut self.last_word);
        self.is_after_line_or_block = false;
        match rest {
            [b'"' | b'\'', ..] => return self.take_literal(rest),
            [b'/', ..] if !was_after_operand => return self.take_literal(rest),
            [b'`', ..] => return self.take_template(rest),
            [bracket @ (b'(' | b'[' | b'{'), ..] => {
                self.open(
                    *bracket,
                    matches!(word_before, b"if" | b"for" | b"while" | b"with"),
                );
            }
            [b')' | b']' | b'}', ..] => {
                let closed = self.close();
                if closed.bracket == b'`' {
                    return self.take_template(rest);
                }
                self.is_after_operand = !closed.is_head;
                self.is_after_line_or_block = closed.bracket == b'{';
            }
            [b';' | b',', ..] => self.level.operators = 0,
            [b'+', b'+', ..] | [b'-', b'-', ..] if was_after_operand => {
                self.is_after_operand = true;
                return 2;
            }
            [b'*', b'*', ..] | [b'?' | b':' | b'=' | b'<' | b'!' | b'~' | b'@', ..] => {
                self.level.operators += 1
            }
            [b'+' | b'-', ..] if !was_after_operand => self.level.operators += 1,
            _ => {}
        }
        1
    }

    fn take_word(&mut self, rest: &'a [u8]) -> usize {
        let length = rest
            .iter()
            .position(|byte| !is_word_byte(*byte))
            .unwrap_or(rest.len());
        let word = &rest[..length];
        let is_infix = matches!(word, b"in" | b"of" | b"instanceof" | b"as" | b"extends");
        let starts_statement = self.is_after_operand && self.is_after_line_or_block && !is_infix;
        if starts_statement || word == b"case" {
            self.level.operators = 0;
        }
        let is_prefix = matches!(
            word,
            b"new"
                | b"typeof"
                | b"void"
                | b"delete"
                | b"await"
                | b"yield"
                | b"keyof"
                | b"if"
                | b"for"
                | b"while"
                | b"do"
                | b"with"
                | b"class"
                | b"readonly"
        );
        match word {
            b"else" => self.level.elses += 1,
            b"if" if self.last_word != b"else" && self.level.operators == 0 => self.level.elses = 0,
            _ => {}
        }
        self.level.operators += usize::from(is_prefix);
        self.is_after_operand =
            !(is_prefix || is_infix || matches!(word, b"return" | b"throw" | b"case" | b"else"));
        self.is_after_line_or_block = false;
        self.last_word = word;
        length
    }

    /// A string or a regular expression.
    fn take_literal(&mut self, rest: &[u8]) -> usize {
        self.is_after_operand = true;
        let mut is_in_class = false;
        let mut offset = 1;
        while let Some(byte) = rest.get(offset) {
            match byte {
                b'\\' => offset += 1,
                b'\n' => return offset,
                b'[' | b']' if rest[0] == b'/' => is_in_class = *byte == b'[',
                _ if *byte == rest[0] && !is_in_class => break,
                _ => {}
            }
            offset += 1;
        }
        offset + 1
    }

    /// The text of a template, up to its end or its next `${`.
    fn take_template(&mut self, rest: &[u8]) -> usize {
        let mut offset = 1;
        while offset < rest.len() {
            match &rest[offset..] {
                [b'\\', ..] => offset += 1,
                [b'`', ..] => break,
                [b'$', b'{', ..] => {
                    self.open(b'`', false);
                    return offset + 2;
                }
                _ => {}
            }
            offset += 1;
        }
        self.is_after_operand = true;
        offset + 1
    }

    fn open(&mut self, bracket: u8, is_head: bool) {
        let outer = std::mem::replace(
            &mut self.level,
            Level {
                bracket,
                is_head,
                ..Level::default()
            },
        );
        self.outer_depth += outer.depth();
        self.outer.push(outer);
    }

    fn close(&mut self) -> Level {
        let Some(outer) = self.outer.pop() else {
            return Level::default();
        };
        self.outer_depth -= outer.depth();
        std::mem::replace(&mut self.level, outer)
    }
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_nests_counts_and_what_repeats_does_not() {
        for nesting in [
            "(",
            "(\")\",",
            "!",
            "a=",
            "a=>",
            "a?b:",
            "if(a)\n",
            "if(a)b;else ",
            "`${",
            "new ",
            "a:",
            "f<",
        ] {
            assert!(nests_too_deep(&nesting.repeat(3_000)), "{nesting}");
        }
        for flat in [
            "a=1\n",
            "a=1,",
            "if(a){b}",
            "if(a)b;else c;",
            "'(';",
            "x=/[(]/;",
            "a+",
            "`${a}(`;",
            "case 1:",
        ] {
            assert!(!nests_too_deep(&flat.repeat(3_000)), "{flat}");
        }
    }
}
