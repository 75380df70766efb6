//! Decides tests and `case` statements.

use hookwright_syntax::shell::{Statement, Test};

use super::words::has_text;
use crate::analysis::behaviour::comparison::WorkKind;
use crate::analysis::behaviour::flow::{Condition, Truth};
use crate::analysis::behaviour::place::Place;
use crate::analysis::behaviour::reader::Reader;
use crate::analysis::behaviour::text::{could_be, has_holes};
use crate::analysis::behaviour::value::Value;

/// Whether a value fits a pattern in which only `*` is special. `None` if there is no telling.
fn fits(value: &Value, pattern: &str) -> Option<bool> {
    if pattern == "*" {
        return Some(true);
    }
    if pattern.contains(['?', '[', '$', '\\', '('])
        || has_holes(pattern)
        || !matches!(value, Value::Text(..) | Value::Number(..))
    {
        return None;
    }
    let text = value.spelt();
    let (start, _) = pattern.split_once('*').unwrap_or((pattern, ""));
    if has_holes(&text) {
        return (!pattern.contains('*') && !could_be(&text, pattern)).then_some(false);
    }
    let Some((middle, end)) = pattern[start.len()..].rsplit_once('*') else {
        return Some(*text == *pattern);
    };
    let inner = text
        .strip_prefix(start)
        .and_then(|rest| rest.strip_suffix(end));
    let rest = middle
        .split('*')
        .fold(inner, |rest, piece| Some(rest?.split_once(piece)?.1));
    Some(rest.is_some())
}

pub(super) fn both(first: Truth, second: Truth) -> Truth {
    match (first, second) {
        (Truth::Known(false), _) | (_, Truth::Known(false)) => Truth::Known(false),
        (Truth::Usually(false), _) | (_, Truth::Usually(false)) => Truth::Usually(false),
        (Truth::Unknown(Condition::Input), Truth::Unknown(_)) => second,
        (Truth::Unknown(_), _) | (_, Truth::Known(true)) => first,
        _ => second,
    }
}

impl Reader<'_> {
    /// A test whose result the payload decides is a look at the payload.
    pub fn note_test(&mut self, truth: Truth, place: &Place) {
        if truth == Truth::Unknown(Condition::Input) {
            self.note_work(WorkKind::Inspects, place);
        }
    }

    /// `[[ ... ]]`
    pub fn extended_test(&mut self, test: &Test, words: &[Value], place: &Place) -> Truth {
        self.spend(1);
        let word = |index: usize| words.get(index).unwrap_or(&Value::Unknown);
        match test {
            _ if words.len() > 100 => Truth::Unknown(Condition::Unknown),
            Test::And(left, right) => both(
                self.extended_test(left, words, place),
                self.extended_test(right, words, place),
            ),
            Test::Or(left, right) => both(
                self.extended_test(left, words, place).negated(),
                self.extended_test(right, words, place).negated(),
            )
            .negated(),
            Test::Not(inner) => self.extended_test(inner, words, place).negated(),
            Test::Unary(index) => self.unary_test(word(*index), word(index + 1)),
            Test::Binary(operator, index) => {
                let (left, right) = (word(*index), word(index + 1));
                self.note_path_test(left, right, place);
                match (operator.as_str(), right.known_text()) {
                    ("==" | "=", Some(pattern)) => Truth::of(left, |left| fits(left, pattern)),
                    ("!=", Some(pattern)) => Truth::of(left, |left| fits(left, pattern)).negated(),
                    _ => self.comparison(left, operator, right),
                }
            }
        }
    }

    /// The words of `test` or `[`.
    pub fn plain_test(&mut self, words: &[Value]) -> Truth {
        match words {
            _ if words.len() > 4 || words.iter().any(|word| matches!(word, Value::AnyWords)) => {
                Truth::Unknown(Condition::on(&Value::derived_from(words)))
            }
            [not, rest @ ..] if not.known_text() == Some("!") && !rest.is_empty() => {
                self.plain_test(rest).negated()
            }
            [value] => Truth::of(value, has_text),
            [operator, operand] => self.unary_test(operator, operand),
            [left, operator, right] => self.comparison(left, &operator.spelt(), right),
            _ => Truth::Unknown(Condition::Unknown),
        }
    }

    fn unary_test(&mut self, operator: &Value, operand: &Value) -> Truth {
        match operator.known_text() {
            Some("-n") => Truth::of(operand, has_text),
            Some("-z") => Truth::of(operand, has_text).negated(),
            Some("-t") => Truth::Known(false),
            // `[ -x "$(command -v jq)" ]`
            Some("-f" | "-e" | "-x") if self.is_comparing() && self.is_from_lookup(operand) => {
                Truth::of(operand, has_text)
            }
            Some("-f" | "-e" | "-d" | "-r" | "-x" | "-s" | "-w" | "-c") => {
                let exists = self.test_path(operand);
                self.truth(&exists)
            }
            _ => Truth::Unknown(Condition::on(operand)),
        }
    }

    fn is_from_lookup(&self, value: &Value) -> bool {
        let text = value.known_text();
        text.is_some_and(|text| text.is_empty() || self.found_programs.contains(text))
    }

    fn comparison(&self, left: &Value, operator: &str, right: &Value) -> Truth {
        let equal = left.map_pairs(right, |left, right| {
            left.equals(right)
                .map_or_else(|| Value::derived_from([left, right]), Value::Bool)
        });
        match operator {
            "=" | "==" | "-eq" => self.truth(&equal),
            "!=" | "-ne" => self.truth(&equal).negated(),
            _ => Truth::Unknown(Condition::on(&Value::derived_from([left, right]))),
        }
    }

    pub fn case(&mut self, head: &Statement, bodies: &[Statement], patterns: &[Vec<String>]) {
        let Some((call, word)) = head
            .as_call()
            .and_then(|call| Some((call, call.words.get(1)?)))
        else {
            return;
        };
        let subject = self.word(word);
        let place = self.place(&call.span);
        let mut ways = Vec::new();
        let mut is_settled = false;
        for (body, patterns) in bodies.iter().zip(patterns) {
            let mut truth = Truth::Known(false);
            for written in patterns {
                let pattern = written.replace(['"', '\''], "");
                self.note_path_test(
                    &subject,
                    &Value::Text(pattern.as_str().into(), Some(place.narrowed_to(written))),
                    &place,
                );
                truth = both(
                    truth.negated(),
                    Truth::of(&subject, |subject| fits(subject, &pattern)).negated(),
                )
                .negated();
            }
            match truth {
                Truth::Known(false) | Truth::Usually(false) => continue,
                Truth::Unknown(_) => ways.push(Some(body)),
                Truth::Known(true) | Truth::Usually(true) => {
                    ways.push(Some(body));
                    is_settled = true;
                    break;
                }
            }
        }
        if !is_settled {
            ways.push(None);
        }
        let condition = if ways.len() == 1 {
            Condition::None
        } else {
            Condition::on(&subject)
        };
        self.note_test(Truth::Unknown(condition), &place);
        self.set_status(Value::number(0));
        self.alternatives(
            ways.into_iter().map(|way| (condition, way)),
            |reader, body| {
                body.into_iter().for_each(|body| reader.statement(body));
                Value::Null
            },
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_fits_any_text() {
        for (text, pattern, expected) in [
            ("Darwin", "Darwin*", true),
            ("Linux", "MINGW*", false),
            ("a-b-c", "*-b*c", true),
            ("ab", "ab*b", false),
            ("a", "a", true),
        ] {
            assert_eq!(
                fits(&Value::text(text), pattern),
                Some(expected),
                "{text} {pattern}"
            );
        }
        assert_eq!(fits(&Value::text("a"), "[ab]"), None);
    }
}
