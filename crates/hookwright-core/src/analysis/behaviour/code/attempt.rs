//! Follows `try` and `throw`, and works out what becomes of each failure in between.

use hookwright_protocol::intent;
use hookwright_syntax::code::{Catch, Kind, Try};

use crate::analysis::behaviour::facts::{Fact, FactKind, Handling};
use crate::analysis::behaviour::flow::Condition;
use crate::analysis::behaviour::place::Place;
use crate::analysis::behaviour::reader::Reader;
use crate::analysis::behaviour::value::Value;

/// The errors, as Python names them, that a fact raises if it is a failure.
fn errors_raised(fact: &Fact) -> &'static [&'static str] {
    match fact.kind {
        FactKind::FailedImport(..) => &["ImportError", "ModuleNotFoundError"],
        FactKind::UnixOnly(_) | FactKind::NeedsPython { .. } => {
            &["ImportError", "ModuleNotFoundError", "AttributeError"]
        }
        FactKind::Opens { .. } | FactKind::Starts { .. } | FactKind::StartsAbsentScript(_) => {
            &["OSError", "IOError", "FileNotFoundError"]
        }
        FactKind::PrintsInDefaultEncoding(_) => {
            &["UnicodeEncodeError", "UnicodeError", "ValueError"]
        }
        FactKind::UndefinedName(_) => &["NameError"],
        FactKind::SyntaxError(_) => &["SyntaxError"],
        _ => &[],
    }
}

fn takes(catch: &Catch, fact: &Fact) -> bool {
    let is_match = |name: &&str| {
        ["Exception", "BaseException"].contains(name) || errors_raised(fact).contains(name)
    };
    catch.errors.is_empty() || catch.errors.iter().any(|name| is_match(&&**name))
}

/// Whether nothing after it in the `try` block runs.
fn is_certain_failure(fact: &Fact) -> bool {
    matches!(
        fact.kind,
        FactKind::FailedImport(..)
            | FactKind::UnixOnly(_)
            | FactKind::NeedsPython { .. }
            | FactKind::NotInModule(_)
    )
}

impl Reader<'_> {
    pub fn attempt(&mut self, attempt: &Try) -> Value {
        let before = self.trail;
        let (first_fact, depth) = (self.behaviour.facts.len(), self.calls.stack.len());
        let (refusals, first_print) = (self.calls.refusals.len(), self.behaviour.prints.len());
        let counts = usize::from(!attempt.catches.is_empty());
        self.calls.tries += counts;
        let mut outcomes: Vec<_> = self
            .try_way(Condition::None, |reader| reader.follow(&attempt.body))
            .into_iter()
            .collect();
        self.calls.tries -= counts;
        let facts = first_fact..self.behaviour.facts.len();
        self.note_caught_exit(attempt, refusals);
        let is_only_attempt = facts.len() == 1 && self.behaviour.prints.len() == first_print;
        let reads_input = |fact: &Fact| matches!(fact.kind, FactKind::ReadsField { .. });
        let is_import = |fact: &Fact| matches!(fact.kind, FactKind::FailedImport(..));
        let within = &self.behaviour.facts[facts.clone()];
        // A `try` around the import and the work on the payload is no fallback for the import.
        let is_whole_job = within.iter().any(reads_input) && within.iter().any(is_import);
        for catch in &attempt.catches {
            let is_caught = |index: &usize| {
                let fact = &self.behaviour.facts[*index];
                fact.handling == Handling::Unhandled && takes(catch, fact)
            };
            let caught: Vec<_> = facts.clone().filter(is_caught).collect();
            let always_runs = caught
                .iter()
                .map(|index| &self.behaviour.facts[*index])
                .any(|fact| {
                    is_certain_failure(fact)
                        && fact.call_depth == depth
                        && fact.reach == before.reach
                });
            let is_for_imports = !catch.errors.is_empty()
                && catch
                    .errors
                    .iter()
                    .all(|name| name.contains("Import") || name.contains("Module"));
            if is_for_imports
                && caught.is_empty()
                && !outcomes.is_empty()
                && !self.behaviour.is_partial
            {
                continue;
            }
            let exits = self.calls.exits;
            let outcome = self.try_way(
                if always_runs {
                    Condition::None
                } else {
                    Condition::Error
                },
                |reader| {
                    if let Some(target) = &catch.target {
                        reader.declare(target, Value::Unknown);
                    }
                    reader.follow(&catch.body)
                },
            );
            let gives_up = outcome.is_none() && self.calls.exits > exits;
            for index in caught {
                let fact = &mut self.behaviour.facts[index];
                fact.handling = match is_only_attempt || (fact.call_depth == depth && !is_whole_job)
                {
                    _ if gives_up => Handling::GivesUp,
                    true => Handling::Fallback,
                    false => Handling::Swallowed,
                };
            }
            if always_runs && outcome.is_some() {
                outcomes.clear();
            }
            outcomes.extend(outcome);
        }
        self.rejoin(before, outcomes);
        if let Some(finally) = &attempt.finally {
            self.follow(finally);
        }
        Value::Null
    }

    /// In Python `sys.exit` raises an error, which a bare `except:` takes like any other.
    fn note_caught_exit(&mut self, attempt: &Try, earlier_refusals: usize) {
        let takes_exit = |catch: &&Catch| {
            catch.errors.is_empty()
                || catch
                    .errors
                    .iter()
                    .any(|name| matches!(&**name, "BaseException" | "SystemExit"))
        };
        let Some(catch) = attempt.catches.iter().find(takes_exit) else {
            return;
        };
        let refusals = self.calls.refusals.split_off(earlier_refusals);
        let hides_it = match &catch.body.kind {
            Kind::Sequence(body) => {
                body.len() == 1
                    && matches!(
                        self.place(&body[0].span).text(),
                        "pass" | "sys.exit(0)" | "exit(0)"
                    )
            }
            _ => false,
        };
        if hides_it && let Some(place) = refusals.into_iter().next() {
            self.note(FactKind::CatchesExit, place);
        }
    }

    /// Marks the failures since this many facts as caught by a promise's handler.
    pub fn catch_rejections(&mut self, since: usize) {
        let depth = self.calls.stack.len();
        for fact in &mut self.behaviour.facts[since..] {
            if fact.handling == Handling::Unhandled && fact.call_depth == depth {
                fact.handling = Handling::Fallback;
            }
        }
    }

    /// The way ends here. Where a `try` encloses it, that one's handler stands for the rest.
    pub fn throw(&mut self, error: &Value, place: &Place) -> Value {
        let is_uncaught = self.calls.tries == 0
            && error.place().is_some()
            && ![
                "uncaughtException",
                "unhandledRejection",
                "excepthook",
                "trap {",
            ]
            .iter()
            .any(|handler| self.scope.unit.text.contains(handler));
        if is_uncaught && intent::says_refused(&error.spelt()) {
            self.print(self.streams.stderr, error, place);
            return self.exit(&Value::number(1), place);
        }
        if self.calls.tries == 0 {
            self.calls.exits += 1;
            return self.leave(&[], Value::Unknown);
        }
        self.has_left = true;
        Value::Unknown
    }
}
