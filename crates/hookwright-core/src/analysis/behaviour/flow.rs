//! Follows branches and jumps, and joins the ways again.

use std::rc::Rc;

use super::facts::FactKind;
use super::place::Place;
use super::printed::{Choice, Trail};
use super::reader::{Frame, FrameKind, Outcome, Reader};
use super::store::Mark;
use super::value::{Slot, Value};

/// No rule judges code that may be meant for another event, so calls in it are followed only this far.
const STEPS_FOR_GUESS: usize = 600;

/// Whether a condition holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Truth {
    Known(bool),
    /// Unless the user has set some variable.
    Usually(bool),
    Unknown(Condition),
}

/// What makes the reader take one of several ways.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Condition {
    None,
    Input,
    Unknown,
    Setting,
    Error,
    Guess,
}

impl Condition {
    pub fn on(value: &Value) -> Self {
        if value.is_from_input() {
            Self::Input
        } else {
            Self::Unknown
        }
    }
}

impl Truth {
    /// From whether each alternative of `value` holds, where that is known.
    pub fn of(value: &Value, holds: impl Fn(&Value) -> Option<bool>) -> Self {
        let mut answers = value.alternatives().iter().map(holds);
        let first = answers.next().flatten();
        match first {
            Some(answer) if answers.all(|other| other == first) => {
                if matches!(value, Value::ByDefault(_)) {
                    Self::Usually(answer)
                } else {
                    Self::Known(answer)
                }
            }
            _ => Self::Unknown(Condition::on(value)),
        }
    }

    pub fn negated(self) -> Self {
        match self {
            Self::Known(holds) => Self::Known(!holds),
            Self::Usually(holds) => Self::Usually(!holds),
            unknown => unknown,
        }
    }

    /// `yes` where it holds and `no` where it does not.
    pub fn choose(self, yes: Value, no: Value) -> Value {
        match self {
            Self::Known(holds) => {
                if holds {
                    yes
                } else {
                    no
                }
            }
            Self::Usually(holds) => if holds { yes } else { no }.by_default(),
            Self::Unknown(Condition::Input) => Value::FromInput,
            Self::Unknown(_) => Value::Unknown,
        }
    }

    pub fn to_value(self) -> Value {
        self.choose(Value::Bool(true), Value::Bool(false))
    }
}

impl Reader<'_> {
    /// Calls `follow` for each side of a condition that may be taken.
    pub fn branch(
        &mut self,
        truth: Truth,
        mut follow: impl FnMut(&mut Self, bool) -> Value,
    ) -> Value {
        match truth {
            Truth::Known(side) => follow(self, side),
            Truth::Unknown(condition) => {
                self.alternatives([(condition, true), (condition, false)], follow)
            }
            Truth::Usually(side) => {
                let before = self.trail;
                let mut outcome = self.try_way(Condition::None, |reader| follow(reader, side));
                // A hook that does nothing until it is set up is read as if it had been.
                if outcome.is_none() {
                    outcome = self.try_way(Condition::Setting, |reader| follow(reader, !side));
                }
                self.rejoin(before, outcome.into_iter().collect())
                    .by_default()
            }
        }
    }

    /// Follows each of several ways from the same start.
    pub fn alternatives<T>(
        &mut self,
        ways: impl IntoIterator<Item = (Condition, T)>,
        mut follow: impl FnMut(&mut Self, T) -> Value,
    ) -> Value {
        let before = self.trail;
        let mut outcomes = Vec::new();
        for (condition, way) in ways {
            outcomes.extend(self.try_way(condition, |reader| follow(reader, way)));
        }
        self.rejoin(before, outcomes)
    }

    /// Follows code that may or may not run.
    pub fn maybe(
        &mut self,
        condition: Condition,
        mut follow: impl FnMut(&mut Self) -> Value,
    ) -> Value {
        let mut value = Value::Unknown;
        self.alternatives(
            [(condition, true), (Condition::None, false)],
            |reader, runs| {
                if runs {
                    value = follow(reader);
                }
                Value::Null
            },
        );
        value
    }

    /// Follows one way, and goes back to its start. `None` if it does not come to its end.
    pub fn try_way(
        &mut self,
        condition: Condition,
        follow: impl FnOnce(&mut Self) -> Value,
    ) -> Option<Outcome> {
        if self.has_left {
            return None;
        }
        let before = self.trail;
        let mark = self.store.mark();
        let reach = &mut self.trail.reach;
        match condition {
            Condition::None => {}
            Condition::Input => reach.depends_on_input = true,
            Condition::Unknown => reach.depends_on_unknown = true,
            Condition::Setting => reach.needs_setting = true,
            Condition::Error => reach.is_error_handling = true,
            Condition::Guess => reach.is_guess = true,
        }
        if condition != Condition::None {
            self.trail.branch_start = self.behaviour.prints.len();
        }
        let floor = self.calls.floor;
        if condition == Condition::Guess {
            self.calls.floor = floor.max(self.steps_left.saturating_sub(STEPS_FOR_GUESS));
        }
        let value = follow(self);
        self.behaviour.is_partial |=
            condition == Condition::Guess && self.steps_left < self.calls.floor;
        self.calls.floor = floor;
        let outcome = (!self.has_left).then(|| self.outcome(mark, value));
        self.store.undo(mark);
        (self.trail, self.has_left) = (before, false);
        outcome
    }

    fn outcome(&mut self, mark: Mark, value: Value) -> Outcome {
        let writes = self.store.writes_since(mark);
        self.spend(writes.len() / 8);
        Outcome {
            writes,
            trail: self.trail,
            value,
        }
    }

    /// Goes on from whichever of these ways was taken, and returns their value.
    pub fn rejoin(&mut self, before: Trail, mut outcomes: Vec<Outcome>) -> Value {
        let count = outcomes.len();
        if outcomes
            .iter()
            .any(|outcome| !outcome.trail.reach.needs_setting)
        {
            outcomes.retain(|outcome| !outcome.trail.reach.needs_setting);
        }
        self.trail = before;
        self.has_left = outcomes.is_empty();
        let Some(first) = outcomes.first() else {
            return Value::Unknown;
        };
        self.trail.certain = first.trail.certain;
        self.trail.reach.needs_setting = first.trail.reach.needs_setting;
        self.trail.reach.is_error_handling = outcomes
            .iter()
            .all(|outcome| outcome.trail.reach.is_error_handling);
        for outcome in &outcomes {
            self.trail.certain = self.trail.certain.intersection(outcome.trail.certain);
            self.trail.possible = self.trail.possible.union(outcome.trail.possible);
            self.trail.is_past_miss |= outcome.trail.is_past_miss;
            self.trail.has_worked |= outcome.trail.has_worked;
        }
        self.apply_writes(&outcomes);
        let is_by_default = outcomes.len() < count;
        let value = Value::any_of(outcomes.into_iter().map(|outcome| outcome.value));
        if is_by_default {
            value.by_default()
        } else {
            value
        }
    }

    fn apply_writes(&mut self, outcomes: &[Outcome]) {
        let mut slots: Vec<Slot> = outcomes
            .iter()
            .flat_map(|outcome| &outcome.writes)
            .map(|(slot, _)| *slot)
            .collect();
        slots.sort_unstable();
        slots.dedup();
        self.spend(slots.len() * outcomes.len() / 8);
        for slot in slots {
            let values = outcomes.iter().map(|outcome| {
                match outcome
                    .writes
                    .binary_search_by_key(&slot, |(slot, _)| *slot)
                {
                    Ok(index) => outcome.writes[index].1.clone(),
                    Err(_) => self.store.get(slot).clone(),
                }
            });
            let joined = Value::any_of(values);
            self.store.set(slot, joined);
        }
    }

    /// Follows code that a jump can leave, and returns the ways out of it. The store is as it was before.
    pub fn outcomes_of(
        &mut self,
        kind: FrameKind,
        follow: impl FnOnce(&mut Self) -> Value,
    ) -> Vec<Outcome> {
        let mark = self.store.mark();
        self.frames.push(Frame {
            kind,
            mark,
            outcomes: Vec::new(),
        });
        let value = follow(self);
        let mut outcomes = self
            .frames
            .pop()
            .map(|frame| frame.outcomes)
            .unwrap_or_default();
        if !self.has_left {
            outcomes.push(self.outcome(mark, value));
        }
        self.store.undo(mark);
        outcomes
    }

    /// Follows code that a jump can leave, and goes on after it.
    pub fn within(&mut self, kind: FrameKind, follow: impl FnOnce(&mut Self) -> Value) -> Value {
        if self.has_left {
            return Value::Unknown;
        }
        let before = self.trail;
        let outcomes = self.outcomes_of(kind, follow);
        let resumes_at = self.behaviour.prints.len();
        let value = self.rejoin(before, outcomes);
        if !value
            .alternatives()
            .iter()
            .any(|value| matches!(value, Value::Number(_, Some(_))))
        {
            return value;
        }
        value.map(|value| match value {
            Value::Number(code, Some(choice)) => Value::Number(
                *code,
                Some(Rc::new(Choice {
                    resumes_at,
                    ..(**choice).clone()
                })),
            ),
            other => other.clone(),
        })
    }

    /// Jumps out of the innermost frame of one of these kinds. No jump leaves its process.
    pub fn leave(&mut self, kinds: &[FrameKind], value: Value) -> Value {
        let is_target =
            |frame: &Frame| kinds.contains(&frame.kind) || frame.kind == FrameKind::Process;
        if !self.has_left
            && let Some(index) = self.frames.iter().rposition(is_target)
        {
            let outcome = self.outcome(self.frames[index].mark, value);
            self.frames[index].outcomes.push(outcome);
            self.calls.prints_at_last_jump = self.behaviour.prints.len();
        }
        self.has_left = true;
        Value::Unknown
    }

    pub fn exit(&mut self, code: &Value, place: &Place) -> Value {
        self.calls.exits += 1;
        let code = self.chosen_here(code, place);
        self.note_exit_2(&code);
        self.leave(&[], code)
    }

    pub fn note_exit_2(&mut self, code: &Value) {
        if let Value::Number(2, Some(choice)) = code
            && !self.has_left
        {
            self.note(FactKind::ChoosesExit2, choice.place.clone());
        }
    }

    /// The value, with each number that could be an exit code tied to what has been printed on the way to it.
    pub fn chosen_here(&self, value: &Value, place: &Place) -> Value {
        if !value
            .alternatives()
            .iter()
            .any(|value| matches!(value, Value::Number(0..=2, _)))
        {
            return value.clone();
        }
        let resumes_at = self.behaviour.prints.len();
        value.map(|value| {
            let Value::Number(code @ 0..=2, earlier) = value else {
                return value.clone();
            };
            let choice = match earlier {
                Some(choice) => Choice {
                    place: choice.place.clone(),
                    trail: choice.continued(&self.trail),
                    resumes_at,
                },
                None => Choice {
                    place: place.clone(),
                    trail: self.trail,
                    resumes_at,
                },
            };
            Value::Number(*code, Some(Rc::new(choice)))
        })
    }

    /// Follows the body of a loop that runs an unknown number of times.
    pub fn repeat(&mut self, condition: Condition, mut body: impl FnMut(&mut Self)) {
        const MAX_REPEATED_LOOPS: usize = 2;
        self.calls.loops += 1;
        let mark = self.store.mark();
        let (writes, prints) = (self.store.write_count(), self.behaviour.prints.len());
        let mut once = |reader: &mut Self| {
            reader.maybe(condition, |reader| {
                reader.for_each(&[Value::Unknown], |reader, _| body(reader));
                Value::Null
            });
        };
        once(self);
        // What one round has set can send the next down another branch.
        if self.store.write_count() > writes
            && self.behaviour.prints.len() == prints
            && self.calls.loops <= MAX_REPEATED_LOOPS
        {
            once(self);
        }
        self.store.keep(mark);
        self.calls.loops -= 1;
    }

    /// Follows the body of a loop once for each of these items.
    pub fn for_each(&mut self, items: &[Value], mut body: impl FnMut(&mut Self, &Value)) {
        self.within(FrameKind::Breakable, |reader| {
            for item in items {
                reader.within(FrameKind::Round, |reader| {
                    body(reader, item);
                    Value::Null
                });
            }
            Value::Null
        });
    }
}
