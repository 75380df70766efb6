//! The limits that keep a script from overwhelming the parser, which recurses and backtracks.
//!
//! They count what is in the script's text, so that a script is read or refused alike on every machine.

use brush_parser::Token;

use super::backtracking;
use super::tree::ShellParseError;

/// Real scripts stay under 100 KB, and nest less than ten deep.
pub(super) const MAX_BYTES: usize = 256 << 10;
const MAX_DEPTH: usize = 64;
const MAX_BRACKETS: usize = 8_000;
/// The parser needs about a kilobyte for each word or operator.
const MAX_TOKENS: usize = 40_000;
/// A quoted `)` or an argument `fi` can hide how deep a text nests, so what may open a level is bounded by number too.
const MAX_OPENERS: usize = 2_000;
/// `&&` and `||`. In `[[ ... ]]` each adds a level to the tree, at under 100 bytes of stack.
const MAX_LINKS: usize = 8_000;
/// In the unit of [`backtracking`]. About two seconds in a debug build.
const MAX_STEPS: usize = 4_000_000;

/// The stack of a thread that reads scripts. In a debug build the parser takes up to 16 KB for a level, which makes
/// 32 MB for [`MAX_OPENERS`] of them. The rest is for the levels of our own tree, and for the callers.
pub const STACK_BYTES: usize = 48 << 20;

/// What one script has used of its limits, together with every `$(...)` in it, which is parsed by itself.
#[derive(Default)]
pub(super) struct Allowance {
    steps: usize,
    nesting: Nesting,
}

/// How deep the text that is being read lies in its script.
#[derive(Default, Clone, Copy)]
pub(super) struct Nesting {
    /// The tokens that may open a level, in this text and in the texts around it.
    openers: usize,
    depth: usize,
}

impl Allowance {
    /// Whether some part of the script was left unread because it would have taken too long.
    pub fn is_exceeded(&self) -> bool {
        self.steps > MAX_STEPS
    }

    /// Counts this many steps more, and says whether the parser may take them.
    pub fn take_steps(&mut self, steps: usize) -> bool {
        self.steps = self.steps.saturating_add(steps);
        !self.is_exceeded()
    }

    /// Counts these tokens, and says whether the parser may be given them.
    pub fn take_tokens(&mut self, tokens: &[Token]) -> bool {
        let count = |wanted: &[&str]| {
            tokens
                .iter()
                .filter(|token| wanted.contains(&token.to_str()))
                .count()
        };
        let openers = count(&[
            "(", "{", "if", "case", "for", "while", "until", "coproc", "!",
        ]);
        self.nesting.openers += openers;
        let keywords = tokens.iter().map(|token| match token.to_str() {
            "if" | "do" | "case" => 1,
            "fi" | "done" | "esac" => -1,
            _ => 0,
        });
        tokens.len() <= MAX_TOKENS
            && self.nesting.openers <= MAX_OPENERS
            && count(&["&&", "||"]) <= MAX_LINKS
            && max_nesting(keywords) <= MAX_DEPTH
            && self.take_steps(backtracking::steps_for_tokens(tokens))
    }

    /// Starts on a script or on a `$(...)` in it. Pass the result to [`Self::return_to`] at its end.
    pub fn enter_level(&mut self) -> Result<Nesting, ShellParseError> {
        let outer = self.nesting;
        if outer.depth > MAX_DEPTH {
            return Err(ShellParseError::Limit);
        }
        self.nesting.depth += 1;
        Ok(outer)
    }

    pub fn return_to(&mut self, outer: Nesting) {
        self.nesting = outer;
    }
}

fn max_nesting(changes: impl Iterator<Item = isize>) -> usize {
    let mut depth = 0_usize;
    let mut deepest = 0;
    for change in changes {
        depth = depth.saturating_add_signed(change);
        deepest = deepest.max(depth);
    }
    deepest
}

/// Whether a text must be kept from the tokenizer, which recurses at each `$(` and `${`.
pub(super) fn text_exceeds_limits(text: &str) -> bool {
    let brackets = text.bytes().map(|byte| match byte {
        b'(' | b'{' => 1,
        b')' | b'}' => -1,
        _ => 0,
    });
    max_nesting(brackets) > MAX_DEPTH
        || text.matches(['(', '{']).count() > MAX_BRACKETS
        || text
            .split('$')
            .skip(1)
            .filter(|rest| opens_level(rest))
            .count()
            > MAX_OPENERS
}

/// Whether what follows a `$` is an expansion that may hold another. `${NAME}` holds none.
fn opens_level(rest: &str) -> bool {
    match rest.strip_prefix('{') {
        Some(inner) => !inner
            .trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_')
            .starts_with('}'),
        None => rest.starts_with(['(', '[']),
    }
}

/// Whether a word must be kept from the parser of words, which recurses at each bracket inside an expansion.
pub(super) fn may_nest_too_deep(word: &str) -> bool {
    word.contains('$') && word.matches(['(', '{', '[']).count() > MAX_OPENERS
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shell::parse;

    fn is_refused(script: &str) -> bool {
        std::thread::scope(|scope| {
            let read = || matches!(parse(script).root, Err(ShellParseError::Limit));
            std::thread::Builder::new()
                .stack_size(STACK_BYTES)
                .spawn_scoped(scope, read)
                .unwrap()
                .join()
                .unwrap()
        })
    }

    fn nested(open: &str, inner: &str, close: &str, depth: usize) -> String {
        open.repeat(depth) + inner + &close.repeat(depth)
    }

    #[test]
    fn each_shape_that_backtracks_is_read_when_shallow_and_refused_when_deep() {
        for (before, open, inner, close, after) in [
            ("", "(", "a", "", ""),
            ("", "( ", "a;", " )", ""),
            ("[[ a =~ ", "(", "a", "", ""),
            ("", "case a in a) ", "a;", " esac;", ""),
            ("", "case a in a) ", "a; fi", "", ""),
            (
                "",
                "case a in a) echo esac; b=(\nesac\n); [[\nesac ]];; esac) ",
                "a; fi",
                "",
                "",
            ),
            ("echo ", "\"a$(a ", "", ")\"", ""),
            ("echo ", "${a[", "1", "]}", ""),
            ("", "a[\"\"", "", "", ""),
            ("cat <<E\n", "$(", "", "", "\nE\n"),
            ("cat <<E\n", "$(a ')' ", "", "", "\nE\n"),
            ("cat <<E\n$(a '", "$(", "", "", "'\nE\n"),
            ("cat <<E\n", "${a:-", "", "", "\nE\n"),
            ("cat <<E\n", "$[", "", "", "\nE\n"),
        ] {
            let script = |depth| format!("{before}{}{after}", nested(open, inner, close, depth));
            assert!(!is_refused(&script(2)), "{}", script(2));
            assert!(is_refused(&script(30)), "{}", script(30));
        }
    }

    #[test]
    fn many_parentheses_side_by_side_are_read() {
        let function = r#"f() {
            list=(a b); (( n = (n + 1) * 2 ))
            case $1 in a|b) (cd "$(dirname "${BASH_SOURCE[0]}")") ;; (c) [[ $2 =~ ^(x|y)$ ]] ;; esac | cat
        }
        "#;
        assert!(parse(&function.repeat(150)).root.is_ok());
    }

    #[test]
    fn the_stack_holds_as_many_openers_as_are_allowed() {
        let scripts: [fn(usize) -> String; 5] = [
            |depth| nested("{ echo '}'; ", "", "}; ", depth),
            |depth| nested("if a fi; then ", "a; ", "fi; ", depth),
            |depth| format!("[[ {}a ]]", "! ".repeat(depth)),
            |depth| nested("coproc ", "a", "", depth),
            |depth| nested("$(a ')' ", "", ")", depth),
        ];
        for script in scripts {
            assert!(!is_refused(&script(MAX_OPENERS)), "{}", script(2));
            assert!(is_refused(&script(MAX_OPENERS + 1)), "{}", script(2));
        }
    }
}
