//! Follows redirections.

use hookwright_syntax::shell::{Redirect, RedirectForm, RedirectKind};

use crate::analysis::behaviour::facts::Handling;
use crate::analysis::behaviour::place::Place;
use crate::analysis::behaviour::reader::{Reader, Sink};
use crate::analysis::behaviour::value::Value;

impl Reader<'_> {
    /// Changes the current streams.
    pub fn redirect(&mut self, redirects: &[Redirect]) {
        for redirect in redirects {
            let target = self.word(&redirect.target);
            let place = self.place(&redirect.target.span);
            match redirect.kind {
                RedirectKind::Here => self.streams.stdin = self.store.add(target),
                RedirectKind::Read if matches!(target.known_text(), Some("/dev/stdin" | "0")) => {}
                RedirectKind::Read => {
                    self.note_redirect(&target, false, &place);
                    let is_substitution = place.text().starts_with(['(', '<']);
                    self.streams.stdin = self.store.add(if is_substitution {
                        target
                    } else {
                        Value::Unknown
                    });
                }
                RedirectKind::Write(descriptor) => {
                    let sink = self.sink(&target, redirect.form, &place);
                    if descriptor == 1 {
                        self.streams.stdout = sink;
                    }
                    if descriptor == 2 || redirect.form == RedirectForm::BothStreams {
                        self.streams.stderr = sink;
                    }
                }
            }
        }
    }

    fn sink(&mut self, target: &Value, form: RedirectForm, place: &Place) -> Sink {
        match (target.known_text(), form) {
            (Some("1"), RedirectForm::Descriptor) | (Some("/dev/stdout"), _) => self.streams.stdout,
            (Some("2"), RedirectForm::Descriptor) | (Some("/dev/stderr"), _) => self.streams.stderr,
            (Some("/dev/null" | "-"), _) => Sink::Elsewhere,
            _ => {
                // Another descriptor, or another program, may lead back to the host.
                self.behaviour.is_partial |=
                    form == RedirectForm::Descriptor || place.text().starts_with(['(', '>']);
                self.note_redirect(target, true, place);
                Sink::Elsewhere
            }
        }
    }

    fn note_redirect(&mut self, path: &Value, writes: bool, place: &Place) {
        let facts = self.behaviour.facts.len();
        self.note_open(path, writes, place);
        for fact in &mut self.behaviour.facts[facts..] {
            fact.place = place.clone();
            if self.process.shell.is_in_condition {
                fact.handling = Handling::Fallback;
            }
        }
    }
}
