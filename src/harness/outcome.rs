//! What the host does once all hooks of an event have answered, and the faults that only a run shows.

use std::rc::Rc;
use std::time::Duration;

use hookwright_core::hosts::runtime::{Answer, EventKind, SessionDirs, Verdict};
use hookwright_core::hosts::{Event, Host};
use hookwright_core::model::{Finding, Hook, Rule, Severity};
use hookwright_core::rules::{BAD_OUTPUT, HANGS};
use serde_json::Value;

use super::HookExecution;
use super::event_input::EventInput;
use super::plan::{EventPlan, OUTPUT_CAP};

/// A wait for a hook's streams that is too long to be the load of the machine.
const NOTICEABLE_LINGER: Duration = Duration::from_secs(1);

pub struct SkippedHook {
    pub hook: Rc<Hook>,
    pub reason: String,
}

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
        let is_overruled = self.ends_turn() && self.event().kind() == EventKind::Stop;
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
        let is_dropped =
            self.event().kind() == EventKind::Prompt && self.verdict() == Verdict::Block;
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
            .flat_map(|(hook, run)| findings_for_run(self.host, hook, run))
            .collect()
    }
}

pub(super) fn findings_for_run(
    host: &dyn Host,
    hook: &Rc<Hook>,
    run: &HookExecution,
) -> Vec<Finding> {
    let (title, limit) = (host.display_name(), run.time_limit);
    let finding = |rule: &'static Rule, message: String, advice: &str| {
        let span = &hook
            .command
            .as_ref()
            .map_or(&hook.handler, |command| &command.node)
            .span;
        Finding::for_hook(rule, hook, hook.location(span), message).with_advice(advice)
    };
    let mut findings = Vec::new();
    if run.exceeded_output_cap() {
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
    let waiting = if limit < run.limits.time_limit {
        format!(
            "{title} would wait for {:?}, and --timeout lets hookwright wait longer",
            run.limits.time_limit
        )
    } else {
        format!("{title} drops its answer")
    };
    let lingered = run
        .process
        .as_ref()
        .map_or(Duration::ZERO, |process| process.lingered);
    if run.timed_out() && run.exit_code().is_some() {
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
    } else if run.answer.is_affected_by_child {
        let message = format!(
            "A background child keeps its output open, so {title} does not trust its answer."
        );
        findings.push(finding(HANGS, message, detach));
    } else if run.is_held_open() || lingered > NOTICEABLE_LINGER {
        let message =
            format!("A background child keeps its output open, which makes {title} wait.");
        findings.push(finding(HANGS, message, detach).cap_severity_if(Severity::Warning, true));
    } else if run.left_children() {
        let message = format!(
            "It left a process running, which hookwright ended. Under {title} it would live on."
        );
        findings.push(finding(HANGS, message, "").cap_severity_if(Severity::Note, true));
    }
    findings
}
