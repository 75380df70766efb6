//! What the host does once all hooks of an event have answered.

use std::rc::Rc;

use hookwright_core::hosts::runtime::{Answer, EventKind, SessionDirs, Verdict};
use hookwright_core::hosts::{Event, Host};
use hookwright_core::model::{Finding, Hook};
use serde_json::Value;

use super::event_input::EventInput;
use super::execution::HookExecution;
use super::findings::findings_for_run;
use super::plan::EventPlan;

pub struct SkippedHook {
    pub hook: Rc<Hook>,
    pub reason: String,
}

/// One event: its input, the hooks that were chosen for it and, once they have run, their results.
pub struct EventOutcome {
    pub host: &'static dyn Host,
    pub(super) input: EventInput,
    pub dirs: SessionDirs,
    pub hooks: Vec<Rc<Hook>>,
    pub skipped: Vec<SkippedHook>,
    /// One for each of `hooks`, once the plan has run.
    pub(super) runs: Vec<HookExecution>,
}

impl EventOutcome {
    pub(super) fn plan(&self) -> EventPlan {
        EventPlan::new(
            self.host,
            &self.hooks,
            &self.input,
            self.payload(),
            &self.dirs,
        )
    }

    pub fn event(&self) -> &'static Event {
        self.input.event
    }

    pub fn payload(&self) -> Value {
        self.input.filled_payload(&self.dirs)
    }

    pub fn runs(&self) -> impl Iterator<Item = (&Rc<Hook>, &HookExecution)> {
        self.hooks.iter().zip(&self.runs)
    }

    fn answers(&self) -> impl DoubleEndedIterator<Item = &Answer> {
        self.runs.iter().map(|run| &run.answer)
    }

    pub fn ends_turn(&self) -> bool {
        self.answers().any(|answer| answer.ends_turn)
    }

    pub fn verdict(&self) -> Verdict {
        // A hook that ends the turn overrules one that would keep it going.
        if self.ends_turn() && self.event().kind == EventKind::Stop {
            return Verdict::default();
        }
        self.answers()
            .map(|answer| answer.verdict)
            .max()
            .unwrap_or_default()
    }

    /// The reasons of the hooks whose verdict holds.
    pub fn reasons(&self) -> Vec<&str> {
        let verdict = self.verdict();
        self.answers()
            .filter(|answer| answer.verdict == verdict)
            .filter_map(|answer| answer.reason.as_deref())
            .collect()
    }

    pub fn model_sees(&self) -> Vec<&str> {
        let is_dropped = self.event().kind == EventKind::Prompt && self.verdict() == Verdict::Block;
        if is_dropped || self.ends_turn() {
            return Vec::new();
        }
        self.answers()
            .flat_map(|answer| &answer.to_model)
            .map(String::as_str)
            .collect()
    }

    pub fn user_sees(&self) -> Vec<String> {
        let mut notices = Vec::new();
        for answer in self.answers() {
            if let Some(reason) = &answer.failure
                && answer.verdict != Verdict::Block
            {
                notices.push(format!("A hook failed: {reason}"));
            }
            notices.extend(answer.to_user.clone());
        }
        notices
    }

    pub fn updated_input(&self) -> Option<&Value> {
        if self.verdict() == Verdict::Block {
            return None;
        }
        self.answers()
            .rev()
            .find_map(|answer| answer.updated_input.as_ref())
    }

    pub fn findings(&self) -> Vec<Finding> {
        self.runs()
            .flat_map(|(hook, run)| findings_for_run(self.host, hook, run))
            .collect()
    }
}
