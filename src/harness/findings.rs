//! The findings that only a run of a hook can show: output that its host cannot use, and hangs.

use std::rc::Rc;
use std::time::Duration;

use hookwright_core::hosts::Host;
use hookwright_core::model::{Finding, Hook, Rule, Severity};
use hookwright_core::rules::{BAD_OUTPUT, HANGS};

use super::execution::{HookExecution, OUTPUT_CAP};

/// A wait for a hook's streams that is too long to be the load of the machine.
const NOTICEABLE_LINGER: Duration = Duration::from_secs(1);

pub(super) fn findings_for_run(
    host: &dyn Host,
    hook: &Rc<Hook>,
    run: &HookExecution,
) -> Vec<Finding> {
    let host_name = host.display_name();
    let limit = run.time_limit;
    let finding = |rule: &'static Rule, message: String, advice: &str| {
        let span = &hook
            .command
            .as_ref()
            .map_or(&hook.entry, |command| &command.node)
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
    if let Some(reason) = &run.answer.bad_output {
        let message =
            format!("{host_name} does not take this hook's output as it is meant: {reason}.");
        findings.push(finding(
            BAD_OUTPUT,
            message,
            "Print one JSON object that this event accepts, and nothing else.",
        ));
    }
    let detach = "Start the child with its output sent elsewhere: COMMAND >/dev/null 2>&1 &";
    let waiting = if limit < run.limits.time_limit {
        format!(
            "{host_name} would wait for {:?}, and --timeout lets hookwright wait longer",
            run.limits.time_limit
        )
    } else {
        format!("{host_name} drops its answer")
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
            "A background child keeps its output open, so {host_name} does not trust its answer."
        );
        findings.push(finding(HANGS, message, detach));
    } else if run.is_held_open() || lingered > NOTICEABLE_LINGER {
        let message =
            format!("A background child keeps its output open, which makes {host_name} wait.");
        findings.push(finding(HANGS, message, detach).cap_severity_if(Severity::Warning, true));
    } else if run.left_children() {
        let message = format!(
            "It left a process running, which hookwright ended. Under {host_name} it would live on."
        );
        findings.push(finding(HANGS, message, "").cap_severity_if(Severity::Note, true));
    }
    findings
}
