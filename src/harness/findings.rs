//! The findings that only a run of a hook can show: output that its host cannot use, hangs and slowness.

use std::rc::Rc;
use std::time::Duration;

use hookwright_core::hosts::Host;
use hookwright_core::model::{Finding, Hook, Rule, Severity};
use hookwright_core::rules::{BAD_OUTPUT, HANGS, LOST_REFUSAL, SLOW_START};
use hookwright_protocol::EventKind;
use hookwright_run::runtime::Environment;

use super::execution::{HookExecution, OUTPUT_CAP};

/// A wait for a hook's streams that is too long to be the load of the machine.
const NOTICEABLE_LINGER: Duration = Duration::from_secs(1);
/// A run of this length is slow, as it is for `report`.
const SLOW_RUN: Duration = Duration::from_secs(1);
/// Gives another length, in seconds.
const SLOW_VARIABLE: &str = "HOOKWRIGHT_SLOW_SECONDS";

pub(super) fn findings_for_run(
    host: &dyn Host,
    hook: &Rc<Hook>,
    run: &HookExecution,
) -> Vec<Finding> {
    let host_name = host.display_name();
    let limit = run.time_limit;
    let finding = |rule: &'static Rule, message: String, advice: &str| {
        command_finding(rule, hook, message).with_advice(advice)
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
    findings.extend(answer_finding(host, hook, run));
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

/// For an answer that its host does not take as it was meant. Output that the host cannot use is always `bad-output`
/// and an error, since waivers and scripts go by that.
fn answer_finding(host: &dyn Host, hook: &Rc<Hook>, run: &HookExecution) -> Option<Finding> {
    let Some(mistake) = run.mistake(hook) else {
        let reason = run.answer.bad_output.as_ref()?;
        let message = format!(
            "{} does not take this hook's output as it is meant: {reason}.",
            host.display_name()
        );
        let advice = "Print one JSON object that this event accepts, and nothing else.";
        return Some(command_finding(BAD_OUTPUT, hook, message).with_advice(advice));
    };
    let is_unusable = run.answer.bad_output.is_some();
    let rule = if mistake.rule == LOST_REFUSAL.id && !is_unusable {
        LOST_REFUSAL
    } else {
        BAD_OUTPUT
    };
    let finding = command_finding(rule, hook, mistake.message).with_advice(mistake.advice);
    Some(finding.cap_severity_if(Severity::Warning, !mistake.is_certain && !is_unusable))
}

/// For a hook that ended in time, and kept its host waiting.
pub(super) fn slow_finding(
    hook: &Rc<Hook>,
    run: &HookExecution,
    environment: &Environment,
) -> Option<Finding> {
    let threshold = environment
        .var_str(SLOW_VARIABLE)
        .and_then(|seconds| Duration::try_from_secs_f64(seconds.parse().ok()?).ok())
        .unwrap_or(SLOW_RUN);
    if run.elapsed() < threshold || run.exit_code().is_none() || run.limits.is_async {
        return None;
    }
    let (occasion, severity) = match hook.event_kind() {
        EventKind::BeforeTool | EventKind::AfterTool => {
            ("each tool call that it matches", Severity::Warning)
        }
        EventKind::Prompt => ("each prompt", Severity::Warning),
        _ => ("this event", Severity::Note),
    };
    let message = format!(
        "This hook is slow: it took {:.1} s, and {} waits for it on {occasion}.",
        run.elapsed().as_secs_f64(),
        hook.host.spec().display_name
    );
    let advice = "Start it without a package runner, narrow its matcher, or move its work to the background.";
    Some(
        command_finding(SLOW_START, hook, message)
            .with_advice(advice)
            .cap_severity(severity),
    )
}

fn command_finding(rule: &'static Rule, hook: &Rc<Hook>, message: String) -> Finding {
    let node = hook
        .command
        .as_ref()
        .map_or(&hook.entry, |command| &command.node);
    Finding::for_hook(rule, hook, hook.location(&node.span), message)
}
