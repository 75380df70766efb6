//! What the launcher tells the host in a hook's place: the neutral answer, the one notice, or a block.

use std::io::{self, Write};
use std::process::ExitCode;

use hookwright_protocol::HostName;
use hookwright_protocol::wrapped::OnFailure;
use serde_json::{Map, Value, json};

use super::compatible_host::CompatibleHost;
use super::debug_log;
use super::hook::PreparedHook;
use super::scanner::PayloadFields;
use crate::process::ProcessSpec;
use crate::runtime::sanitize_line;
use crate::state::{FailureKind, FailureRecord, StateDir};

/// A block here makes the model go on, so a hook that always fails would never let it stop.
const TURN_END_EVENTS: [&str; 3] = ["Stop", "SubagentStop", "AfterAgent"];
/// The events at which Claude Code and Codex obey a top-level `decision`.
const TOP_LEVEL_DECISION_EVENTS: [&str; 9] = [
    "UserPromptSubmit",
    "UserPromptExpansion",
    "PostToolUse",
    "PostToolUseFailure",
    "PostToolBatch",
    "Stop",
    "SubagentStop",
    "PreCompact",
    "ConfigChange",
];
const GEMINI_DECISION_EVENTS: [&str; 6] = [
    "BeforeTool",
    "AfterTool",
    "BeforeAgent",
    "AfterAgent",
    "BeforeModel",
    "AfterModel",
];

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

    pub(super) fn spawn_failed(start: &ProcessSpec, error: &io::Error) -> LaunchFailure {
        LaunchFailure::could_not_start(&format!("{}: {error}", start.program.display()))
    }

    pub(super) fn bad_arguments(hook: &PreparedHook) -> LaunchFailure {
        LaunchFailure {
            kind: FailureKind::BadArguments,
            reason: format!("is set up wrongly: {}", hook.argument_errors.join("; ")),
        }
    }
}

/// Records the trouble, and lets the action go ahead unless the hook was told to fail closed.
pub(super) fn report_failure(
    hook: &PreparedHook,
    trouble: &LaunchFailure,
    facts: &PayloadFields,
) -> ExitCode {
    record_failure(hook, trouble, facts);
    let ends_turn = facts
        .event
        .as_deref()
        .is_some_and(|event| TURN_END_EVENTS.contains(&event));
    if hook.options.on_failure == OnFailure::Pass
        || ends_turn
        || trouble.kind == FailureKind::BadArguments
    {
        return print_neutral(hook, facts, claim_session_notice(hook, trouble, facts));
    }
    let reason = format!(
        "{} It is set to block when it fails.\n",
        failure_message(hook, trouble)
    );
    // Claude Code 2.1.358 ignores exit 2 at this event.
    let needs_json = hook.options.block_as_json || facts.is_event("PermissionRequest");
    if needs_json && let Some(blocked) = block_in_json(hook, &reason, facts) {
        return blocked;
    }
    write_streams(b"", reason.as_bytes());
    ExitCode::from(2)
}

pub(super) fn record_failure(hook: &PreparedHook, trouble: &LaunchFailure, facts: &PayloadFields) {
    debug_log(&hook.environment, || format!("the hook {}", trouble.reason));
    let failure = FailureRecord {
        host: hook.host.map(|host| host.as_str().to_owned()),
        event: facts.event.clone(),
        ..FailureRecord::new(
            trouble.kind,
            hook.label.clone(),
            hook.plugin_root.clone(),
            trouble.reason.clone(),
        )
    };
    if let Some(state) = StateDir::locate(&hook.environment) {
        let _ = state.record_failure(&failure);
    }
}

/// The message for the user, unless this session has had one. With nowhere to keep count, it is said every time.
pub(super) fn claim_session_notice(
    hook: &PreparedHook,
    trouble: &LaunchFailure,
    facts: &PayloadFields,
) -> Option<String> {
    let exported = || {
        ["CLAUDE_CODE_SESSION_ID", "GEMINI_SESSION_ID"]
            .iter()
            .find_map(|name| hook.environment.var_str(name))
    };
    let session = facts.session.as_deref().or_else(exported);
    let claim = |session| {
        StateDir::with_fallback(&hook.environment).find_map(|state| state.claim_notice(session))
    };
    let advice = "Run `hookwright status` to see every hook that is failing.";
    session
        .and_then(claim)
        .unwrap_or(true)
        .then(|| format!("{} {advice}", failure_message(hook, trouble)))
}

fn failure_message(hook: &PreparedHook, trouble: &LaunchFailure) -> String {
    let place = hook
        .plugin_root
        .as_ref()
        .map(|root| format!(" in {root}"))
        .unwrap_or_default();
    sanitize_line(&format!(
        "hookwright: the hook `{}`{place} {}.",
        hook.label, trouble.reason
    ))
}

/// Decides nothing. An explicit allow would skip the host's own permission prompt.
pub(super) fn print_neutral(
    hook: &PreparedHook,
    facts: &PayloadFields,
    notice: Option<String>,
) -> ExitCode {
    if let Some(notice) = &notice
        && CompatibleHost::detect(facts, &hook.environment) == Some(CompatibleHost::Copilot)
    {
        // Copilot CLI 1.0.102 shows no `systemMessage`, but does show this.
        return print_json(&json!({"type": "progress", "message": notice}));
    }
    let mut fields = Map::new();
    if facts.event.as_deref() == Some("PreToolUse") {
        fields.insert(
            "hookSpecificOutput".to_owned(),
            json!({"hookEventName": "PreToolUse"}),
        );
    }
    fields.extend(notice.map(|notice| ("systemMessage".to_owned(), notice.into())));
    if fields.is_empty() {
        ExitCode::SUCCESS
    } else {
        print_json(&fields.into())
    }
}

/// Blocks through JSON and exit 0; `None` at an event where the host has no JSON for that.
pub(super) fn block_in_json(
    hook: &PreparedHook,
    reason: &str,
    facts: &PayloadFields,
) -> Option<ExitCode> {
    // Codex refuses a block that has no reason.
    let reason = Some(reason.trim())
        .filter(|reason| !reason.is_empty())
        .unwrap_or("Blocked by a hook.");
    if CompatibleHost::detect(facts, &hook.environment) == Some(CompatibleHost::Copilot)
        && let Some(denied) = deny_for_copilot(reason, facts)
    {
        return Some(denied);
    }
    let event = facts.event.as_deref();
    let block = match event {
        _ if hook.host == Some(HostName::Gemini)
            || event.is_some_and(|event| GEMINI_DECISION_EVENTS.contains(&event)) =>
        {
            json!({"decision": "deny", "reason": reason})
        }
        Some("PreToolUse") => json!({"hookSpecificOutput": {
            "hookEventName": event, "permissionDecision": "deny", "permissionDecisionReason": reason,
        }}),
        Some("PermissionRequest") => json!({"hookSpecificOutput": {
            "hookEventName": event, "decision": {"behavior": "deny", "message": reason},
        }}),
        Some(event) if !TOP_LEVEL_DECISION_EVENTS.contains(&event) => return None,
        _ => json!({"decision": "block", "reason": reason}),
    };
    Some(print_json(&block))
}

/// Refuses a tool call as Copilot CLI understands it; `None` at its other events.
pub(super) fn deny_for_copilot(reason: &str, facts: &PayloadFields) -> Option<ExitCode> {
    if facts.is_event("PermissionRequest") {
        Some(print_json(&json!({"behavior": "deny", "message": reason})))
    } else if facts.is_event("PreToolUse") {
        Some(print_json(
            &json!({"permissionDecision": "deny", "permissionDecisionReason": reason}),
        ))
    } else {
        None
    }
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
