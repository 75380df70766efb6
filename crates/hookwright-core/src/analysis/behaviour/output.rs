//! Follows what is written to stdout and stderr.

use super::facts::{Output, Print, Stream};
use super::place::Place;
use super::printed::MAX_PRINTS;
use super::reader::{Reader, Sink};
use super::text::HOLE;
use super::value::Value;

/// A longer text is cut, and ends in a hole.
const MAX_OUTPUT_BYTES: usize = 8 << 10;

impl Reader<'_> {
    pub fn print(&mut self, sink: Sink, text: &Value, place: &Place) {
        let stream = match sink {
            _ if self.has_left => return,
            Sink::Elsewhere => return,
            Sink::Captured(slot) => {
                let so_far = self.store.get(slot);
                let is_first = so_far.known_text() == Some("");
                let all = if is_first {
                    text.clone()
                } else {
                    so_far.joined(text)
                };
                return self.store.set(slot, all);
            }
            Sink::Host(stream) => stream,
        };
        if stream == Stream::Stdout {
            self.note_work_of_answer(text, place);
        }
        let index = self.behaviour.prints.len();
        if index == MAX_PRINTS {
            self.behaviour.is_partial = true;
            return;
        }
        let output = |value: &Value| {
            let whole = value.spelt();
            let mut text = whole[..whole.floor_char_boundary(MAX_OUTPUT_BYTES)].to_owned();
            if text.len() < whole.len() {
                text.push(HOLE);
            }
            Output {
                text,
                place: value.place().unwrap_or(place).clone(),
            }
        };
        let outputs: Vec<_> = text.alternatives().iter().map(output).collect();
        self.spend(outputs.iter().map(|output| output.text.len() / 64).sum());
        let previous = self
            .behaviour
            .prints
            .iter()
            .rposition(|print| print.stream == stream);
        let after_branch = previous.filter(|previous| {
            *previous >= self.trail.branch_start.max(self.calls.prints_at_last_jump)
                && self.trail.possible.contains(*previous)
                && !self.trail.certain.contains(*previous)
        });
        self.behaviour.prints.push(Print {
            after_branch,
            stream,
            place: place.clone(),
            language: self.language(),
            reach: self.trail.reach,
            outputs,
            after: self.trail.certain.indexes(index),
        });
        self.trail.certain.insert(index);
        self.trail.possible.insert(index);
    }

    /// Allows for whatever a program that is not followed may print.
    pub fn print_unknown(&mut self, from: &Value, place: &Place) {
        for sink in [self.streams.stdout, self.streams.stderr] {
            self.print_unknown_to(sink, from, place);
        }
    }

    pub fn print_unknown_to(&mut self, sink: Sink, from: &Value, place: &Place) {
        let prints = &self.behaviour.prints;
        let says_so_already = |index: usize| {
            Sink::Host(prints[index].stream) == sink
                && self.trail.certain.contains(index)
                && prints[index]
                    .outputs
                    .iter()
                    .all(|output| output.text == HOLE.to_string())
        };
        let recent = self.trail.branch_start.max(prints.len().saturating_sub(2))..prints.len();
        if !recent.into_iter().any(says_so_already) {
            let text = if matches!(sink, Sink::Host(_)) {
                Value::Unknown
            } else {
                Value::derived_from([from])
            };
            self.print(sink, &text, place);
        }
    }

    /// Returns what `follow` writes to stdout.
    pub fn capture(&mut self, follow: impl FnOnce(&mut Self)) -> Value {
        let slot = self.store.add(Value::text(""));
        let outer = std::mem::replace(&mut self.streams.stdout, Sink::Captured(slot));
        follow(self);
        self.streams.stdout = outer;
        self.store.get(slot).clone()
    }
}
