//! Puts a recorded failure into words: what happened, the line that names the cause, and what to do next.

use std::rc::Rc;

use hookwright_core::hosts::host;
use hookwright_core::hosts::transcript::NO_MESSAGE;
use hookwright_core::model::{Finding, Hook, Owner, Severity};
use hookwright_core::rules::{self, HookCode};
use hookwright_protocol::{EventKind, HostName, Os};
use jiff::Timestamp;

use super::record::{Doubt, Failure, Source};
use crate::transcript::{LOOP_BLOCKS, RunResult, symptom};

const MAX_LINE_CHARS: usize = 240;
const SECONDS_IN_A_DAY: i64 = 24 * 60 * 60;

/// The exit codes with which curl says that the other end is not there or not well.
pub const CURL_ERRORS: [(i32, &str); 6] = [
    (6, "could not find the server's name"),
    (7, "could not connect"),
    (22, "got an error from the server"),
    (28, "ran out of time"),
    (52, "got no reply"),
    (56, "lost the connection"),
];

/// `warnings` are what the rules suspect of this hook.
pub fn failing_hook_finding(
    hook: &Rc<Hook>,
    code: Option<&HookCode>,
    failure: &Failure,
    warnings: &[&Finding],
) -> Finding {
    let span = hook
        .command
        .as_ref()
        .map_or(&hook.entry.span, |command| &command.node.span);
    let message = describe_failure(hook, code, failure);
    let mut advice = match warnings.iter().find(|it| is_borne_out(it, failure)) {
        Some(warning) => warning_advice(warning),
        None => advice(hook, code, failure),
    };
    if is_worth_disabling(hook) {
        advice += &format!(" `hookwright disable {}` switches it off.", hook.id);
    }
    let mut finding = Finding::for_hook(rules::FAILING_HOOK, hook, hook.location(span), message)
        .with_advice(advice)
        .cap_severity_if(Severity::Warning, failure.doubt.is_some());
    finding.systems = vec![Os::CURRENT.as_str()];
    finding
}

/// Such as "Claude Code recorded that this hook failed (3 times in a row): KeyError: 'x'".
pub fn describe_failure(hook: &Hook, code: Option<&HookCode>, failure: &Failure) -> String {
    let circumstances = circumstances(failure);
    if failure.source == Source::Launcher {
        let reason = shorten(&failure.message);
        return format!("The launcher recorded that this hook {reason}{circumstances}.");
    }
    let witness = match failure.source {
        Source::Trace => "Tracing",
        _ => host(hook.host).display_name(),
    };
    let who = match failure.doubt {
        Some(Doubt::SharedName) => {
            "this hook, or another that its records do not tell apart from it,"
        }
        _ => "this hook",
    };
    let what = match failure.result {
        RunResult::BlockedByAccident => format!(
            "broke down with exit code 2, which {}",
            blocked_action(hook)
        ),
        RunResult::FailedQuietly => "failed and then exited with 0, as if all was well".into(),
        RunResult::BadOutput if failure.source == Source::Trace => {
            "gave output that its host could not use".into()
        }
        RunResult::BadOutput => "gave output that it could not use".into(),
        RunResult::TimedOut => "ran until its time limit, and was ended without an answer".into(),
        RunResult::Looped => {
            format!("kept a turn from ending {LOOP_BLOCKS} or more times in a row")
        }
        _ => match failure
            .exit_code
            .filter(|code| failure.source == Source::Trace && *code != 0)
        {
            Some(code) => format!("failed with exit code {code}"),
            None => "failed".into(),
        },
    };
    let cause = if let Some((exit_code, meaning)) = lost_curl_error(code, failure) {
        format!(": curl {meaning} (exit {exit_code}), and its message is thrown away.")
    } else if let Some(line) = symptom::most_telling_line(&failure.message) {
        format!(": {}", shorten(line))
    } else {
        ".".into()
    };
    format!("{witness} recorded that {who} {what}{circumstances}{cause}")
}

fn blocked_action(hook: &Hook) -> &'static str {
    match hook.event_kind() {
        EventKind::Prompt => "blocked the prompt by accident",
        EventKind::BeforeTool => "blocked the tool call by accident",
        EventKind::Stop => "kept the turn from ending by accident",
        _ => "counts as a refusal",
    }
}

/// How often, how long ago and where, in brackets, as far as any of that is worth saying.
fn circumstances(failure: &Failure) -> String {
    let mut parts = Vec::new();
    if failure.count > 1 && failure.result != RunResult::Looped {
        parts.push(format!("{} times", failure.count));
    }
    match (Timestamp::now().as_second() - failure.time.as_second()) / SECONDS_IN_A_DAY {
        ..=0 => {}
        1 => parts.push("last a day ago".into()),
        days => parts.push(format!("last {days} days ago")),
    }
    if let Some(folder) = &failure.other_project {
        parts.push(format!("in {}", shorten(&folder.to_string_lossy())));
    }
    match failure.doubt {
        Some(Doubt::SoundHere) => parts.push("though not in this project".into()),
        Some(Doubt::LaterRunsUnknown) => parts.push("and later runs leave no record".into()),
        _ => {}
    }
    if parts.is_empty() {
        String::new()
    } else {
        format!(" ({})", parts.join(", "))
    }
}

fn is_borne_out(warning: &Finding, failure: &Failure) -> bool {
    let rule = match failure.result {
        RunResult::BadOutput => rules::BAD_OUTPUT,
        RunResult::TimedOut => rules::HANGS,
        RunResult::Looped => rules::STOP_LOOP,
        _ => return symptom::is_borne_out(warning, &failure.message),
    };
    warning.rule.id == rule.id
}

fn warning_advice(warning: &Finding) -> String {
    let rule = warning.rule.id;
    if warning.is_repairable() {
        format!("This bears out the warning {rule}. `hookwright patch --rule {rule}` repairs that.")
    } else {
        format!("This bears out the warning {rule}, which says what to do.")
    }
}

fn advice(hook: &Hook, code: Option<&HookCode>, failure: &Failure) -> String {
    let line = symptom::most_telling_line(&failure.message).unwrap_or_default();
    let explain = |rule: &str| format!("`hookwright explain {rule}` says how to mend that.");
    if lost_curl_error(code, failure).is_some() {
        // `|| true` would let through what such a hook is set to block when it fails.
        return if hook.fails_closed() {
            "Start what curl calls.".into()
        } else {
            "Start what curl calls. If that need not always be there, put `|| true` after the curl command.".into()
        };
    }
    if let Some(module) = symptom::missing_module(line) {
        return format!(
            "Install or restore `{}`, where the hook's script can import it.",
            shorten(module)
        );
    }
    let program = symptom::missing_program(line).or_else(|| symptom::missing_runtime(line));
    if let Some(program) = program.filter(|program| !program.contains(['/', '\\'])) {
        let host = host(hook.host).display_name();
        return format!(
            "Install `{}`, on the PATH that {host} starts with.",
            shorten(program)
        );
    }
    match failure.result {
        RunResult::Looped => explain(rules::STOP_LOOP.id),
        RunResult::TimedOut => explain(rules::HANGS.id),
        RunResult::BadOutput => explain(rules::BAD_OUTPUT.id),
        _ if has_no_message(failure) && code.is_some_and(|code| code.exits_on_error) => format!(
            "`set -e` ends a script without a word when any command fails, even a grep that finds nothing. {}",
            fire_advice(hook)
        ),
        _ => fire_advice(hook),
    }
}

fn fire_advice(hook: &Hook) -> String {
    if hook.command.is_none() {
        return "Check what its entry calls on.".into();
    }
    let mut command = format!("hookwright fire {}", hook.event);
    if let Some(plugin) = hook.plugin() {
        command += &format!(" \"{}\"", plugin.root.display());
    }
    if hook.host != HostName::default() {
        command += &format!(" --host {}", hook.host.as_str());
    }
    format!("`{command}` runs it again, and shows all that it prints.")
}

/// Whether it is a plugin's hook, which its user cannot mend, and `disable` would accept it.
fn is_worth_disabling(hook: &Hook) -> bool {
    hook.plugin().is_some()
        && hook.command.is_some()
        && hook.file.owner == Owner::Machine
        && hook.built_in().is_none()
        && hook.host.is_measured()
        && host(hook.host).launcher_obstacle(hook).is_none()
}

fn has_no_message(failure: &Failure) -> bool {
    failure.message.ends_with(NO_MESSAGE)
}

/// The exit code and its meaning, for a hook that ended as curl does and said nothing.
fn lost_curl_error(code: Option<&HookCode>, failure: &Failure) -> Option<(i32, &'static str)> {
    if !has_no_message(failure) || !code?.starts_curl {
        return None;
    }
    CURL_ERRORS
        .into_iter()
        .find(|(exit_code, _)| failure.exit_code == Some(*exit_code))
}

fn shorten(text: &str) -> String {
    match text.char_indices().nth(MAX_LINE_CHARS) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.into(),
    }
}
