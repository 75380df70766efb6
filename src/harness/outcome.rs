//! What the host does once all hooks of an event have answered.

use std::rc::Rc;

use anyhow::Result;
use hookwright_core::analysis::Analysis;
use hookwright_core::hosts::runtime::{
    Answer, EventKind, PluginCopy, SessionDirs, Verdict, combine,
};
use hookwright_core::hosts::{Event, Host};
use hookwright_core::model::{Finding, Hook};
use serde_json::Value;

use super::event_input::EventInput;
use super::execution::HookExecution;
use super::failure::explain_failure;
use super::findings::{findings_for_run, slow_finding};
use super::plan::EventPlan;
use super::plugin_copy;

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
    /// One for each of `hooks`, once there is a plan.
    analyses: Vec<Option<Rc<Analysis>>>,
    /// One for each of `hooks`, once the plan has run.
    pub(super) runs: Vec<HookExecution>,
    /// What is left of the answer of each of `runs`.
    answers: Vec<Answer>,
}

impl EventOutcome {
    /// No hook is chosen yet.
    pub(super) fn new(host: &'static dyn Host, input: EventInput, dirs: SessionDirs) -> Self {
        Self {
            host,
            input,
            dirs,
            hooks: Vec::new(),
            skipped: Vec::new(),
            analyses: Vec::new(),
            runs: Vec::new(),
            answers: Vec::new(),
        }
    }

    /// Gets the chosen hooks ready to run, and makes the copies of their plugins.
    pub(super) fn plan(
        &mut self,
        analyse: impl Fn(&Rc<Hook>) -> Option<Rc<Analysis>>,
    ) -> Result<EventPlan> {
        for copy in self.plugin_copies() {
            plugin_copy::create(copy)?;
        }
        self.analyses = self.hooks.iter().map(analyse).collect();
        Ok(EventPlan::new(
            self.host,
            &self.hooks,
            &self.analyses,
            &self.input,
            self.payload(),
            &self.dirs,
        ))
    }

    /// Takes the results of the plan. The hooks that have none were not reached.
    pub(super) fn record(&mut self, runs: Vec<HookExecution>) {
        let unreached = self.hooks.split_off(runs.len());
        self.skipped
            .extend(unreached.into_iter().map(|hook| SkippedHook {
                hook,
                reason: "a hook before it has refused".into(),
            }));
        self.answers = combine(runs.iter().map(|run| &run.answer));
        self.runs = runs;
    }

    /// The copies that the chosen hooks run from.
    pub fn plugin_copies(&self) -> impl Iterator<Item = &PluginCopy> {
        self.dirs.plugin_copies.iter().filter(|copy| {
            let mut plugins = self.hooks.iter().filter_map(|hook| hook.plugin());
            plugins.any(|plugin| plugin.root == copy.source)
        })
    }

    pub fn input_warnings(&self) -> &[String] {
        &self.input.warnings
    }

    pub fn event(&self) -> &'static Event {
        self.input.event
    }

    pub fn payload(&self) -> Value {
        self.input.filled_payload(&self.dirs)
    }

    /// The tool that the event is about, as its payload names it.
    pub fn tool_name(&self) -> Option<&str> {
        let keys = self.host.runtime().samples().tool_keys(self.event());
        self.input.payload[keys.name].as_str()
    }

    pub fn runs(&self) -> impl Iterator<Item = (&Rc<Hook>, &HookExecution)> {
        self.hooks.iter().zip(&self.runs)
    }

    fn answers(&self) -> impl DoubleEndedIterator<Item = &Answer> {
        self.answers.iter()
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

    /// The hooks whose verdict holds. There are none if no hook decides anything.
    pub fn deciding_hooks(&self) -> Vec<&Rc<Hook>> {
        let verdict = self.verdict();
        let answered = self.hooks.iter().zip(self.answers());
        answered
            .filter(|(_, answer)| verdict != Verdict::Pass && answer.verdict == verdict)
            .map(|(hook, _)| hook)
            .collect()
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
                && self.host.runtime().shows_failures()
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

    /// What is wrong with the hooks' answers and their ends.
    pub fn findings(&self) -> Vec<Finding> {
        let mut findings = Vec::new();
        for (hook, run) in self.runs() {
            findings.extend(findings_for_run(self.host, hook, run));
            findings.extend(self.explain_failure(hook, run));
        }
        findings
    }

    pub fn slow_findings(&self) -> impl Iterator<Item = Finding> {
        self.runs()
            .filter_map(|(hook, run)| slow_finding(hook, run, &self.dirs.environment))
    }

    pub(super) fn explain_failure(&self, hook: &Rc<Hook>, run: &HookExecution) -> Option<Finding> {
        let index = self.hooks.iter().position(|own| Rc::ptr_eq(own, hook))?;
        explain_failure(hook, self.analyses.get(index)?.as_deref()?, run)
    }
}
