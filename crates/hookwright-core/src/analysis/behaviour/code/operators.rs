//! Follows the operators that take two values.

use hookwright_syntax::code::{Node, Operator};
use hookwright_syntax::document::Span;

use crate::analysis::behaviour::facts::FactKind;
use crate::analysis::behaviour::flow::Truth;
use crate::analysis::behaviour::place::{Place, SourceLanguage};
use crate::analysis::behaviour::reader::Reader;
use crate::analysis::behaviour::text::has_holes;
use crate::analysis::behaviour::value::{Record, RecordKind, Value};

fn known_or_derived(answer: Option<bool>, operands: [&Value; 2]) -> Value {
    answer.map_or_else(|| Value::derived_from(operands), Value::Bool)
}

impl Reader<'_> {
    pub fn binary(&mut self, operator: Operator, left: &Node, right: &Node, span: &Span) -> Value {
        let facts = self.behaviour.facts.len();
        let first = self.follow(left);
        if matches!(operator, Operator::And | Operator::Or | Operator::OrIfNull) {
            let value = self.short_circuit(operator, &first, right);
            if operator != Operator::And {
                self.note_alternatives(facts, &value);
            }
            return value;
        }
        let second = self.follow(right);
        if operator == Operator::Equal && self.language() == SourceLanguage::JavaScript {
            let place = self.place(span);
            let is_short = place.text().len() < 100;
            if is_short
                && ["import.meta.url", "file://", "argv[1]"]
                    .iter()
                    .all(|part| place.text().contains(part))
                && !place.text().contains('(')
            {
                self.note(FactKind::TakesUrlForPath { is_compared: true }, place);
            }
        }
        match operator {
            Operator::Add => self.add(&first, &second),
            Operator::Divide if self.language() == SourceLanguage::Python => {
                self.join_paths(&[first, second], true)
            }
            Operator::Format => {
                let values = self.items(&second).unwrap_or(vec![second]);
                self.printf(&first, &values)
            }
            Operator::Equal => first.map_pairs(&second, |left, right| {
                known_or_derived(self.equals(left, right), [left, right])
            }),
            Operator::Less => first.map_pairs(&second, |left, right| {
                known_or_derived(self.is_less(left, right), [left, right])
            }),
            Operator::In => self.contains(&second, &first, &self.place(span)),
            _ => Value::derived_from([&first, &second]),
        }
    }

    /// The right side runs only where the left does not settle the result.
    fn short_circuit(&mut self, operator: Operator, left: &Value, right: &Node) -> Value {
        let settles = |reader: &Self, value: &Value| match operator {
            Operator::And => reader.holds(value).map(|holds| !holds),
            Operator::Or => reader.holds(value),
            _ => value.equals(&Value::Null).map(|is_null| !is_null),
        };
        let truth = Truth::of(left, |value| settles(self, value));
        let value = self.branch(truth, |reader, is_settled| {
            if !is_settled {
                return reader.follow(right);
            }
            let settling = left
                .alternatives()
                .iter()
                .filter(|value| settles(reader, value) != Some(false));
            Value::any_of(settling.map(|value| match value {
                // Whatever it is, it is false here, so that `unknown && false` is known.
                _ if operator == Operator::And && settles(reader, value).is_none() => {
                    Value::Bool(false)
                }
                _ => value.clone(),
            }))
        });
        let is_undecided =
            operator == Operator::And && matches!(self.truth(&value), Truth::Unknown(_));
        if is_undecided && left.is_from_input() {
            Value::any_of([value, Value::FromInput])
        } else {
            value
        }
    }

    fn add(&mut self, left: &Value, right: &Value) -> Value {
        let is_text = |value: &Value| {
            value
                .alternatives()
                .iter()
                .any(|value| matches!(value, Value::Text(..) | Value::Stdin))
        };
        match (self.record(left), self.items(right)) {
            (Some(list), more) if list.kind == RecordKind::List => {
                let is_open = list.is_open || more.is_none();
                let more = more.filter(|_| !list.is_open).unwrap_or_default();
                let list = Record::list([list.items.clone(), more].concat());
                self.new_object(Record {
                    is_open: is_open || list.is_open,
                    ..list
                })
            }
            (Some(object), _) => {
                let sum = self.new_object((*object).clone());
                self.copy_entries(&sum, right);
                sum
            }
            _ if is_text(left) || is_text(right) => left.joined(right),
            _ => Value::derived_from([left, right]),
        }
    }

    fn equals(&self, left: &Value, right: &Value) -> Option<bool> {
        match (left, right) {
            (Value::Library(a), Value::Library(b)) if a == b => Some(true),
            (Value::Text(a, _), Value::Text(b, _))
                if self.language() == SourceLanguage::PowerShell
                    && a.eq_ignore_ascii_case(b)
                    && !has_holes(a) =>
            {
                Some(true)
            }
            (Value::Object(a), Value::Object(b))
                if self.language() == SourceLanguage::JavaScript =>
            {
                Some(a == b)
            }
            _ => left.equals(right),
        }
    }

    fn is_less(&self, left: &Value, right: &Value) -> Option<bool> {
        let numbers = |value: &Value| match value {
            Value::Number(number, _) => Some(vec![*number]),
            _ => self
                .items(value)?
                .iter()
                .map(|item| {
                    if let Value::Number(number, _) = item {
                        Some(*number)
                    } else {
                        None
                    }
                })
                .collect(),
        };
        Some(numbers(left)? < numbers(right)?)
    }

    /// Whether a list, an object's keys or a text hold `wanted`.
    pub fn contains(&mut self, within: &Value, wanted: &Value, place: &Place) -> Value {
        self.note_path_test(within, wanted, place);
        within.map_pairs(wanted, |within, wanted| {
            let answer = match (within, wanted.known_text(), self.record(within)) {
                (Value::Text(text, _), Some(part), _) if text.contains(part) => Some(true),
                (Value::Text(text, _), Some(_), _) if !has_holes(text) => Some(false),
                (Value::Field(path), Some(name), _)
                    if path.is_empty() && !self.payload.fields.is_empty() =>
                {
                    (!self.payload.fields.contains(&name)).then_some(false)
                }
                (.., Some(record)) => {
                    let keys = record
                        .entries
                        .iter()
                        .map(|(key, _)| Value::text(key.clone()));
                    let answers: Vec<_> = record
                        .items
                        .iter()
                        .cloned()
                        .chain(keys)
                        .map(|item| self.equals(&item, wanted))
                        .collect();
                    let is_absent =
                        !record.is_open && answers.iter().all(|answer| *answer == Some(false));
                    if answers.contains(&Some(true)) {
                        Some(true)
                    } else {
                        is_absent.then_some(false)
                    }
                }
                _ => None,
            };
            known_or_derived(answer, [within, wanted])
        })
    }
}
