//! What the launcher tells the host in a hook's place: the neutral answer, the one notice, or a block.

use std::io::{self, Write};
use std::process::ExitCode;

use hookwright_protocol::payload::PayloadFields;
use hookwright_protocol::wrapped::OnFailure;
use hookwright_protocol::{EventKind, HostName, Meaning, NoticeForm, answer, exported_names};
use serde_json::Value;

use super::debug_log;
use super::hook::PreparedHook;
use crate::process::ProcessSpec;
use crate::runtime::sanitize_line;
use crate::state::{FailureKind, FailureRecord, StateDir};

/// Why a hook gave no verdict.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct LaunchFailure {
    pub kind: FailureKind,
    /// The rest of a sentence that starts with "the hook".
    pub reason: String,
}

impl LaunchFailure {
    pub(super) fn could_not_start(why: &str) -> LaunchFailure {
        LaunchFailure {
            kind: FailureKind::CouldNotStart,
            reason: format!("could not start: {why}"),
        }
    }

    pub(super) fn spawn_failed(process: &ProcessSpec, error: &io::Error) -> LaunchFailure {
        LaunchFailure::could_not_start(&format!("{}: {error}", process.program.display()))
    }

    pub(super) fn bad_arguments(hook: &PreparedHook) -> LaunchFailure {
        let errors: Vec<_> = hook
            .argument_errors
            .iter()
            .map(ToString::to_string)
            .collect();
        LaunchFailure {
            kind: FailureKind::BadArguments,
            reason: format!("is set up wrongly: {}", errors.join("; ")),
        }
    }
}

/// Records the failure, and lets the action go ahead unless the hook was told to fail closed.
pub(super) fn report_failure(
    hook: &PreparedHook,
    failure: &LaunchFailure,
    fields: &PayloadFields,
) -> ExitCode {
    record_failure(hook, failure, fields);
    // The status line has a session and no event. It shows what is printed, and must leave the session's one notice
    // to the hooks.
    if fields.session.is_some()
        && fields.event.is_none()
        && hook.host.is_some()
        && hook.options.on_failure == OnFailure::Pass
        && hook.running_host(fields) == HostName::default()
    {
        let line = sanitize_line(&format!("hookwright: the status line {}.", failure.reason));
        write_streams(format!("{line}\n").as_bytes(), b"");
        return ExitCode::SUCCESS;
    }
    // A block there makes the model go on, so a hook that always fails would never let it stop.
    let ends_turn = fields.event_kind() == EventKind::Stop;
    if hook.options.on_failure == OnFailure::Pass
        || ends_turn
        || failure.kind == FailureKind::BadArguments
    {
        return print_neutral(hook, fields, claim_session_notice(hook, failure, fields));
    }
    let reason = format!(
        "{} It is set to block when it fails.\n",
        failure_message(hook, failure)
    );
    // Claude Code 2.1.358 ignores exit 2 at a request for permission, and Copilot CLI 1.0.102 at a prompt. Where that
    // host fails closed, it shows only a reason that comes in JSON.
    let spec = hook.running_host(fields).spec();
    let event = fields.event.as_deref().and_then(|name| spec.event(name));
    let needs_json = hook.options.block_as_json
        || hook.options.written_for.is_some()
        || event.is_some_and(|event| event.blocks_on_failure)
        || fields.event_kind() == EventKind::Permission;
    if needs_json && let Some(blocked) = block_in_json(hook, &reason, fields) {
        return blocked;
    }
    write_streams(b"", reason.as_bytes());
    ExitCode::from(2)
}

pub(super) fn record_failure(hook: &PreparedHook, failure: &LaunchFailure, fields: &PayloadFields) {
    debug_log(&hook.environment, || format!("the hook {}", failure.reason));
    let record = FailureRecord {
        host: hook
            .host
            .map(|_| hook.running_host(fields).as_str().to_owned()),
        event: fields.event.clone(),
        ..FailureRecord::new(
            failure.kind,
            hook.label.clone(),
            hook.plugin_root.clone(),
            failure.reason.clone(),
        )
    };
    if let Some(state) = StateDir::locate(&hook.environment) {
        let _ = state.record_failure(&record);
    }
}

/// The message for the user, unless this session has had one. With nowhere to keep count, it is said every time.
pub(super) fn claim_session_notice(
    hook: &PreparedHook,
    failure: &LaunchFailure,
    fields: &PayloadFields,
) -> Option<String> {
    let exported =
        || exported_names(Meaning::SessionId).find_map(|name| hook.environment.var_str(name));
    let session = fields.session.as_deref().or_else(exported);
    let claim = |session| {
        StateDir::with_fallback(&hook.environment).find_map(|state| state.claim_notice(session))
    };
    let advice = "Run `hookwright status` to see every hook that is failing.";
    session
        .and_then(claim)
        .unwrap_or(true)
        .then(|| format!("{} {advice}", failure_message(hook, failure)))
}

fn failure_message(hook: &PreparedHook, failure: &LaunchFailure) -> String {
    let in_plugin = hook
        .plugin_root
        .as_ref()
        .map(|root| format!(" in {root}"))
        .unwrap_or_default();
    sanitize_line(&format!(
        "hookwright: the hook `{}`{in_plugin} {}.",
        hook.label, failure.reason
    ))
}

/// Decides nothing. An explicit allow would skip the host's own permission prompt.
pub(super) fn print_neutral(
    hook: &PreparedHook,
    fields: &PayloadFields,
    notice: Option<String>,
) -> ExitCode {
    if let Some(notice) = &notice
        && hook.running_host(fields).spec().notice_form == NoticeForm::ProgressLine
    {
        return print_json(&answer::progress(notice));
    }
    match answer::neutral(fields.event.as_deref(), notice.as_deref()) {
        Some(neutral) => print_json(&neutral),
        None => ExitCode::SUCCESS,
    }
}

/// Blocks through JSON and exit 0; `None` at an event where the host has no JSON for that.
pub(super) fn block_in_json(
    hook: &PreparedHook,
    reason: &str,
    fields: &PayloadFields,
) -> Option<ExitCode> {
    let reason = match reason.trim() {
        "" => answer::DEFAULT_REASON,
        reason => reason,
    };
    let host = hook.running_host(fields);
    let refusal = answer::refusal(Some(host), fields.event.as_deref(), reason)?;
    Some(print_json(&refusal))
}

pub(super) fn print_json(answer: &Value) -> ExitCode {
    write_streams(format!("{answer}\n").as_bytes(), b"");
    ExitCode::SUCCESS
}

/// A host that has stopped listening is not an error.
pub(super) fn write_streams(stdout: &[u8], stderr: &[u8]) {
    let _ = io::stdout()
        .write_all(stdout)
        .and_then(|()| io::stdout().flush());
    let _ = io::stderr().write_all(stderr);
}
