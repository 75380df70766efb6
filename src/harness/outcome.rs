//! What the host does once all hooks of an event have answered, and the faults that only a run shows.

use std::rc::Rc;
use std::time::Duration;

use serde_json::Value;

use super::Run;
use super::occasion::Occasion;
use super::plan::{OUTPUT_CAP, Plan};
use crate::finding::{Finding, Rule, Severity};
use crate::hook::Hook;
use crate::host::conduct::{Answer, Scene, Stage, Verdict};
use crate::host::{Event, Host};
use crate::rules::{BAD_OUTPUT, HANGS};

/// A wait for a hook's streams that is too long to be the load of the machine.
const NOTICEABLE: Duration = Duration::from_secs(1);

pub struct Skipped {
    pub hook: Rc<Hook>,
    pub why: String,
}

pub struct Outcome {
    pub host: &'static dyn Host,
    pub(super) occasion: Occasion,
    pub scene: Scene,
    pub hooks: Vec<Rc<Hook>>,
    pub skipped: Vec<Skipped>,
    /// One for each of `hooks`, once the plan has run.
    pub(super) runs: Vec<Run>,
}

impl Outcome {
    pub(super) fn plan(&self) -> Plan {
        Plan::new(
            self.host,
            &self.hooks,
            &self.occasion,
            self.payload(),
            &self.scene,
        )
    }

    pub fn event(&self) -> &'static Event {
        self.occasion.event
    }

    pub fn payload(&self) -> Value {
        self.occasion.payload_in(&self.scene)
    }

    pub fn runs(&self) -> impl Iterator<Item = (&Rc<Hook>, &Run)> {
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
        let is_overruled = self.ends_turn() && self.event().stage() == Stage::Stop;
        self.answers()
            .map(|answer| answer.verdict)
            .max()
            .filter(|_| !is_overruled)
            .unwrap_or_default()
    }

    /// The reasons of the hooks whose verdict holds.
    pub fn reasons(&self) -> Vec<&str> {
        let verdict = self.verdict();
        self.answers()
            .filter(|answer| answer.verdict == verdict)
            .filter_map(|one| one.reason.as_deref())
            .collect()
    }

    pub fn model_sees(&self) -> Vec<&str> {
        let is_dropped = self.event().stage() == Stage::Prompt && self.verdict() == Verdict::Block;
        let texts = self
            .answers()
            .flat_map(|answer| &answer.to_model)
            .map(String::as_str);
        texts.filter(|_| !is_dropped && !self.ends_turn()).collect()
    }

    pub fn user_sees(&self) -> Vec<String> {
        let notices = |answer: &Answer| {
            let failure = answer
                .failure
                .iter()
                .filter(|_| answer.verdict != Verdict::Block);
            failure
                .map(|why| format!("A hook failed: {why}"))
                .chain(answer.to_user.clone())
                .collect::<Vec<_>>()
        };
        self.answers().flat_map(notices).collect()
    }

    pub fn updated_input(&self) -> Option<&Value> {
        self.answers()
            .rev()
            .find_map(|one| one.updated_input.as_ref())
            .filter(|_| self.verdict() != Verdict::Block)
    }

    pub fn findings(&self) -> Vec<Finding> {
        self.runs()
            .flat_map(|(hook, run)| faults(self.host, hook, run))
            .collect()
    }
}

pub(super) fn faults(host: &dyn Host, hook: &Rc<Hook>, run: &Run) -> Vec<Finding> {
    let (title, limit) = (host.title(), run.time_limit);
    let finding = |rule: &'static Rule, message: String, advice: &str| {
        let span = &hook
            .command
            .as_ref()
            .map_or(&hook.handler, |command| &command.node)
            .span;
        Finding::of_hook(rule, hook, hook.place(span), message).advise(advice)
    };
    let mut findings = Vec::new();
    if run.floods() {
        let message = format!(
            "It floods its output, and was cut off after {} MB.",
            OUTPUT_CAP >> 20
        );
        return vec![finding(
            BAD_OUTPUT,
            message,
            "Print only the answer, and send logs to a file.",
        )];
    }
    if let Some(why) = &run.answer.bad_output {
        let message = format!("{title} does not take this hook's output as it is meant: {why}.");
        findings.push(finding(
            BAD_OUTPUT,
            message,
            "Print one JSON object that this event accepts, and nothing else.",
        ));
    }
    let detach = "Start the child with its output sent elsewhere: COMMAND >/dev/null 2>&1 &";
    let waiting = if limit < run.terms.time_limit {
        format!(
            "{title} would wait for {:?}, and --timeout lets hookwright wait longer",
            run.terms.time_limit
        )
    } else {
        format!("{title} drops its answer")
    };
    let lingered = run
        .process
        .as_ref()
        .map_or(Duration::ZERO, |process| process.lingered);
    if run.timed_out() && run.code().is_some() {
        let message = format!(
            "A background child kept its output open, and was cut off after {limit:?}. {waiting}."
        );
        findings.push(finding(HANGS, message, detach));
    } else if run.timed_out() {
        let message = format!("It did not end, and was cut off after {limit:?}. {waiting}.");
        findings.push(finding(
            HANGS,
            message,
            "Find what it waits for, or move the slow work to the background.",
        ));
    } else if run.answer.is_spoilt_by_child {
        let message = format!(
            "A background child keeps its output open, so {title} does not trust its answer."
        );
        findings.push(finding(HANGS, message, detach));
    } else if run.is_held_open() || lingered > NOTICEABLE {
        let message =
            format!("A background child keeps its output open, which makes {title} wait.");
        findings.push(finding(HANGS, message, detach).only(Severity::Warning, true));
    } else if run.left_children() {
        let message = format!(
            "It left a process running, which hookwright ended. Under {title} it would live on."
        );
        findings.push(finding(HANGS, message, "").only(Severity::Note, true));
    }
    findings
}
