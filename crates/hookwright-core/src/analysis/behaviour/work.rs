//! Lists what a hook gets done, so that two readings of it can be compared.

use hookwright_protocol::program_name;

use super::comparison::{Assumption, Work, WorkKind};
use super::facts::FactKind;
use super::place::Place;
use super::reader::Reader;
use super::text::has_holes;
use super::value::Value;
use crate::target::is_standard_tool;

const MAX_WORK: usize = 1_000;
/// A fixed answer up to this length only says that the hook has no objection.
const MAX_NEUTRAL_BYTES: usize = 120;

impl Reader<'_> {
    pub fn is_comparing(&self) -> bool {
        !matches!(self.assumption, Assumption::Usual)
    }

    pub fn note_work(&mut self, kind: WorkKind, place: &Place) {
        if self.is_comparing() && !self.has_left && self.work.len() < MAX_WORK {
            self.trail.has_worked |= matches!(kind, WorkKind::Runs | WorkKind::Answers);
            self.work.push(Work {
                kind,
                place: place.clone(),
                reach: self.trail.reach,
                is_past_miss: self.trail.is_past_miss,
            });
        }
    }

    pub fn note_work_of_fact(&mut self, fact: &FactKind, place: &Place) {
        let kind = match fact {
            FactKind::ChoosesExit2 => WorkKind::Refuses,
            FactKind::ReadsField { .. } => WorkKind::Inspects,
            FactKind::Opens { writes: true, .. } => WorkKind::Writes,
            _ => return,
        };
        self.note_work(kind, place);
    }

    /// For a program whose code is not read.
    pub fn note_work_of_program(&mut self, words: &[Value], place: &Place) {
        if !self.is_comparing() || words.iter().skip(1).any(|word| self.is_complaint(word)) {
            return;
        }
        let first = words.first().and_then(Value::known_text);
        let name = program_name(first.unwrap_or_default());
        let is_missed = self.misses.iter().any(|miss| miss.program == name);
        if is_missed || !is_standard_tool(&name) || name == "perl" {
            self.note_work(WorkKind::Runs, place);
        } else if Value::derived_from(words.iter().chain(self.piped_input())).is_from_input() {
            self.note_work(WorkKind::Inspects, place);
        }
    }

    /// For a text that goes to the host's stdout.
    pub fn note_work_of_answer(&mut self, answer: &Value, place: &Place) {
        if !self.is_comparing() {
            return;
        }
        for value in answer.alternatives() {
            let text = value.spelt();
            let is_neutral = matches!(value, Value::Stdin)
                || (text.len() <= MAX_NEUTRAL_BYTES && !has_holes(&text) && text.contains('{'))
                || text.trim().is_empty();
            let refusals = ["\"deny\"", "\"block\"", "\"ask\""];
            if refusals.iter().any(|word| text.contains(word)) {
                self.note_work(WorkKind::Refuses, place);
            } else if self.is_complaint(value) {
                self.note_work(WorkKind::Complains, place);
            } else if !is_neutral || text.contains("additionalContext") {
                self.note_work(WorkKind::Answers, place);
            }
        }
    }

    /// Whether a value is a sentence about a program that the hook has missed.
    pub fn is_complaint(&self, value: &Value) -> bool {
        if !self.trail.is_past_miss {
            return false;
        }
        let text = value.spelt();
        let is_missed = |word: &str| {
            let mut misses = self.misses.iter();
            misses.any(|miss| miss.program.eq_ignore_ascii_case(word))
        };
        text.contains(' ') && text.split(|c: char| !c.is_alphanumeric()).any(is_missed)
    }
}
