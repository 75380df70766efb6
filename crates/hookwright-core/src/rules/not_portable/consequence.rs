//! Whether a path that matches a test is refused, as opposed to exempted.
//!
//! Only the plain shape counts: a test that nothing negates, followed by a refusal with no way round it. The test may
//! get there through a name, as a list of patterns or a function does. Anything else is taken for an exemption.

use std::ops::Range;

use hookwright_syntax::document::Span;

use super::tokens::{Token, is_in_word, tokenise};
use crate::analysis::behaviour::{Place, SourceLanguage};

/// A larger script is a bundle, whose names say nothing.
const MAX_SCRIPT_BYTES: usize = 64 << 10;
/// How many names a test is followed through, and in how many places each may be used.
const MAX_NAMES: usize = 3;
const MAX_USES: usize = 8;
const MAX_PATHS: usize = 100;

/// What may turn a test round, in lower case.
#[rustfmt::skip]
const NEGATIONS: [&str; 13] = [
    "!", "not", "notmatch", "notlike", "notcontains", "ne", "false", "none", "null", "undefined", "unless",
    "until", "filter",
];
/// What leaves the branch that a match has entered, or starts another.
const WAYS_OUT: [&str; 11] = [
    "else", "fi", "esac", "done", "break", "continue", "pass", "exit", "def", "function", "while",
];
const CONDITIONS: [&str; 4] = ["if", "elif", "elseif", "case"];
const DECLARATIONS: [&str; 9] = [
    "const", "let", "var", "local", "readonly", "declare", "export", "-", "$",
];
const REFUSING_FUNCTIONS: [&str; 4] = ["deny", "block", "refuse", "reject"];

pub(super) fn match_leads_to_refusal(place: &Place, language: SourceLanguage) -> bool {
    let source = place.whole_text();
    source.len() <= MAX_SCRIPT_BYTES
        && pattern_leads_to_refusal(&tokenise(source, language), &place.span)
}

/// The parts of a script that look like a piece of a path, each with whether a match is refused. They stand in for the
/// tests that the analysis does not follow, such as those of a shell's array. `None` if there is too much to look at.
pub(super) fn written_paths(source: &str, language: SourceLanguage) -> Option<Vec<(Span, bool)>> {
    if source.len() > MAX_SCRIPT_BYTES {
        return None;
    }
    let tokens = tokenise(source, language);
    let is_path = |token: &&Token| match token.text {
        r"\/" => true,
        // A word of an array, as in `(src/ docs/)`.
        "/" => {
            let word = source[..token.span.start]
                .rsplit([' ', '\n', '(', '>'])
                .next()
                .unwrap_or_default();
            language == SourceLanguage::Shell
                && token.is_in_brackets
                && word.starts_with(|c| is_in_word(c) || c == '*' || c == '.')
        }
        text if token.is_string() => is_piece_of_path(&text[1..]),
        _ => false,
    };
    let paths: Vec<_> = tokens.iter().filter(is_path).collect();
    if paths.len() > MAX_PATHS {
        return None;
    }
    let judged = paths.iter().map(|path| {
        (
            path.span.clone(),
            pattern_leads_to_refusal(&tokens, &path.span),
        )
    });
    Some(judged.collect())
}

/// Not a sentence, and not a file that the script itself uses.
fn is_piece_of_path(text: &str) -> bool {
    text.contains('/')
        && text.contains(char::is_alphabetic)
        && !text.contains(' ')
        && !["$", "~", "./", "../", "/dev/", "/tmp/"]
            .iter()
            .any(|start| text.starts_with(start))
}

fn pattern_leads_to_refusal(tokens: &[Token], pattern: &Span) -> bool {
    let index = tokens
        .iter()
        .position(|token| token.span.end > pattern.start);
    index.is_some_and(|index| Script { tokens, pattern }.leads_to_refusal(index, 0))
}

struct Script<'a> {
    tokens: &'a [Token<'a>],
    /// A `?` in a pattern that stands in no quotes is not code.
    pattern: &'a Span,
}

impl<'a> Script<'a> {
    fn text(&self, index: usize) -> &'a str {
        self.tokens.get(index).map_or("", |token| token.text)
    }

    fn statement_around(&self, index: usize) -> Range<usize> {
        let before = self.tokens[..index].iter().rposition(Token::ends_statement);
        let after = self.tokens[index..].iter().position(Token::ends_statement);
        before.map_or(0, |end| end + 1)..after.map_or(self.tokens.len(), |length| index + length)
    }

    /// The token at `index` is the pattern, or a name that stands for it.
    fn leads_to_refusal(&self, index: usize, names_followed: usize) -> bool {
        let statement = self.statement_around(index);
        let name = if self.text(statement.start) == "return" {
            self.function_before(statement.start)
        } else if let Some(name) = self.assigned_name(statement.start) {
            Some(name)
        } else {
            return self.refuses_from(statement.start, index, names_followed);
        };
        !statement.into_iter().any(|index| self.negates(index))
            && name.is_some_and(|name| self.all_uses_refuse(name, names_followed))
    }

    /// Follows the code from the start of the statement that holds the test at `test`.
    fn refuses_from(&self, start: usize, test: usize, names_followed: usize) -> bool {
        let mut conditions = 0;
        // After a loop's head, the test itself is still to come.
        let own_end = if self.text(start) == "for" {
            usize::MAX
        } else {
            self.statement_around(test).end
        };
        for index in start..self.tokens.len() {
            let word = self.text(index).to_lowercase();
            conditions += usize::from(CONDITIONS.contains(&word.as_str()));
            // `TEST || exit 2` refuses what does not match.
            let is_or = word == "or" || (word == "|" && self.text(index + 1) == "|");
            let refuses_the_rest = is_or && conditions == 0 && !self.tokens[index].is_in_brackets;
            if self.negates(index) || conditions > 1 || refuses_the_rest {
                return false;
            }
            if index <= test {
                continue;
            }
            if self.refuses(index) {
                return true;
            }
            if word == "return" && self.text(index + 1).eq_ignore_ascii_case("true") {
                let name = self.function_before(index);
                return name.is_some_and(|name| self.all_uses_refuse(name, names_followed));
            }
            if word == "return" {
                return (index..self.statement_around(index).end).any(|index| self.refuses(index));
            }
            let ends_case = word == ";" && self.text(index + 1) == ";";
            let has_further_condition = index > own_end && self.is_bare_condition(index);
            if ends_case || has_further_condition || WAYS_OUT.contains(&word.as_str()) {
                return false;
            }
        }
        false
    }

    fn negates(&self, index: usize) -> bool {
        let token = &self.tokens[index];
        let previous = index.checked_sub(1).map_or("", |index| self.text(index));
        let is_in_pattern = self.pattern.contains(&token.span.start);
        let is_in_grep = || {
            self.statement_around(index)
                .any(|index| self.text(index).ends_with("grep"))
        };
        match (previous, token.text) {
            (_, "?") => !is_in_pattern,
            // A pattern that matches where its inner part does not.
            (_, text) if token.is_string() && (text.contains("(?!") || text.contains("(?<!")) => {
                true
            }
            // A comparison with what a search gives when it finds nothing.
            ("-", "z" | "1" | "eq" | "lt") | ("=" | "<", "0" | "\"\"" | "''") => true,
            ("-", flags) if flags.contains(['v', 'L']) && is_in_grep() => true,
            (_, word) => NEGATIONS.contains(&word.to_lowercase().as_str()),
        }
    }

    /// Whether `A && B` or `A || B` stands here, as a statement of its own.
    fn is_bare_condition(&self, index: usize) -> bool {
        let is_operator = matches!(
            (self.text(index), self.text(index + 1)),
            ("&", "&") | ("|", "|")
        );
        is_operator
            && !self
                .statement_around(index)
                .any(|index| CONDITIONS.contains(&self.text(index)))
    }

    fn refuses(&self, index: usize) -> bool {
        let token = &self.tokens[index];
        if token.is_string() {
            let text = token.text.replace('\\', "").replace('\'', "\"");
            return text.contains("\"deny\"") || text.contains("\"block\"");
        }
        let argument = index + 1 + usize::from(matches!(self.text(index + 1), "(" | "="));
        let is_exit = matches!(token.text, "exit" | "exitCode" | "SystemExit" | "return");
        (is_exit && self.text(argument) == "2") || REFUSING_FUNCTIONS.contains(&token.text)
    }

    /// The index of the name to which the statement that starts here assigns.
    fn assigned_name(&self, start: usize) -> Option<usize> {
        let is_declaration = |index: &usize| {
            DECLARATIONS.contains(&self.text(*index))
                || (*index > start && self.text(index - 1) == "-")
        };
        let name = (start..).find(|index| !is_declaration(index))?;
        let assigns = self.text(name + 1) == "=" && self.text(name + 2) != "=";
        (assigns && self.text(name).starts_with(is_in_word)).then_some(name)
    }

    /// The index of the name of the last function that is defined before `index`.
    fn function_before(&self, index: usize) -> Option<usize> {
        let start = (0..index).rfind(|index| {
            let is_arrow = self.text(*index) == "="
                && self.text(index + 1) == ">"
                && self.text(index + 2) == "{";
            is_arrow || matches!(self.text(*index), "def" | "function")
        })?;
        self.text(start + 1)
            .starts_with(is_in_word)
            .then_some(start + 1)
    }

    fn all_uses_refuse(&self, definition: usize, names_followed: usize) -> bool {
        let name = self.text(definition);
        let is_expanded = |text: &str| {
            text.match_indices(name).any(|(start, _)| {
                text[..start].ends_with(['$', '{'])
                    && !text[start + name.len()..].starts_with(is_in_word)
            })
        };
        let uses: Vec<_> = (0..self.tokens.len())
            .filter(|index| {
                *index != definition
                    && (self.text(*index) == name || is_expanded(self.text(*index)))
            })
            .collect();
        names_followed < MAX_NAMES
            && (1..=MAX_USES).contains(&uses.len())
            && uses
                .iter()
                .all(|index| self.leads_to_refusal(*index, names_followed + 1))
    }
}
