//! What the launcher tells the host in a hook's place: the neutral answer, the one notice, or a block.

use std::io::{self, Write};
use std::process::ExitCode;

use serde_json::{Map, Value, json};

use super::explain;
use super::guest::Guest;
use super::hook::Hook;
use super::scanner::Facts;
use crate::entry::{HostName, OnFailure};
use crate::machine::on_one_line;
use crate::machine::process::Start;
use crate::state::{Failure, FailureKind, State};

/// A block here makes the model go on, so a hook that always fails would never let it stop.
const TURN_ENDS: [&str; 3] = ["Stop", "SubagentStop", "AfterAgent"];
/// The events at which Claude Code and Codex obey a top-level `decision`.
const DECIDED_AT_TOP: [&str; 9] = [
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
const GEMINI_DECIDED: [&str; 6] = [
    "BeforeTool",
    "AfterTool",
    "BeforeAgent",
    "AfterAgent",
    "BeforeModel",
    "AfterModel",
];

/// Why a hook gave no verdict.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Trouble {
    pub kind: FailureKind,
    /// The rest of a sentence that starts with "the hook".
    pub reason: String,
}

impl Trouble {
    pub(super) fn could_not_start(why: &str) -> Trouble {
        Trouble {
            kind: FailureKind::CouldNotStart,
            reason: format!("could not start: {why}"),
        }
    }

    pub(super) fn refused(start: &Start, error: &io::Error) -> Trouble {
        Trouble::could_not_start(&format!("{}: {error}", start.program.display()))
    }

    pub(super) fn mistaken(hook: &Hook) -> Trouble {
        Trouble {
            kind: FailureKind::BadArguments,
            reason: format!("is set up wrongly: {}", hook.mistakes.join("; ")),
        }
    }
}

/// Records the trouble, and lets the action go ahead unless the hook was told to fail closed.
pub(super) fn for_trouble(hook: &Hook, trouble: &Trouble, facts: &Facts) -> ExitCode {
    record(hook, trouble, facts);
    let ends_turn = facts
        .event
        .as_deref()
        .is_some_and(|event| TURN_ENDS.contains(&event));
    if hook.options.on_failure == OnFailure::Pass
        || ends_turn
        || trouble.kind == FailureKind::BadArguments
    {
        return neutral(hook, facts, notice(hook, trouble, facts));
    }
    let reason = format!(
        "{} It is set to block when it fails.\n",
        sentence(hook, trouble)
    );
    // Claude Code 2.1.358 ignores exit 2 at this event.
    let needs_json = hook.options.block_as_json || facts.is_event("PermissionRequest");
    if needs_json && let Some(blocked) = block_in_json(hook, &reason, facts) {
        return blocked;
    }
    write(b"", reason.as_bytes());
    ExitCode::from(2)
}

pub(super) fn record(hook: &Hook, trouble: &Trouble, facts: &Facts) {
    explain(&hook.environment, || format!("the hook {}", trouble.reason));
    let failure = Failure {
        host: hook.host.map(|host| host.as_str().to_owned()),
        event: facts.event.clone(),
        ..Failure::new(
            trouble.kind,
            hook.label.clone(),
            hook.plugin.clone(),
            trouble.reason.clone(),
        )
    };
    if let Some(state) = State::locate(&hook.environment) {
        let _ = state.record(&failure);
    }
}

/// The message for the user, unless this session has had one. With nowhere to keep count, it is said every time.
pub(super) fn notice(hook: &Hook, trouble: &Trouble, facts: &Facts) -> Option<String> {
    let exported = || {
        ["CLAUDE_CODE_SESSION_ID", "GEMINI_SESSION_ID"]
            .iter()
            .find_map(|name| hook.environment.text(name))
    };
    let session = facts.session.as_deref().or_else(exported);
    let claim = |session| {
        State::with_fallback(&hook.environment).find_map(|state| state.claim_notice(session))
    };
    let advice = "Run `hookwright status` to see every hook that is failing.";
    session
        .and_then(claim)
        .unwrap_or(true)
        .then(|| format!("{} {advice}", sentence(hook, trouble)))
}

fn sentence(hook: &Hook, trouble: &Trouble) -> String {
    let place = hook
        .plugin
        .as_ref()
        .map(|root| format!(" in {root}"))
        .unwrap_or_default();
    on_one_line(&format!(
        "hookwright: the hook `{}`{place} {}.",
        hook.label, trouble.reason
    ))
}

/// Decides nothing. An explicit allow would skip the host's own permission prompt.
pub(super) fn neutral(hook: &Hook, facts: &Facts, notice: Option<String>) -> ExitCode {
    if let Some(notice) = &notice
        && Guest::calling(facts, &hook.environment) == Some(Guest::Copilot)
    {
        // Copilot CLI 1.0.102 shows no `systemMessage`, but does show this.
        return say(&json!({"type": "progress", "message": notice}));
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
        say(&fields.into())
    }
}

/// Blocks through JSON and exit 0; `None` at an event where the host has no JSON for that.
pub(super) fn block_in_json(hook: &Hook, reason: &str, facts: &Facts) -> Option<ExitCode> {
    // Codex refuses a block that has no reason.
    let reason = Some(reason.trim())
        .filter(|reason| !reason.is_empty())
        .unwrap_or("Blocked by a hook.");
    if Guest::calling(facts, &hook.environment) == Some(Guest::Copilot)
        && let Some(denied) = deny_for_copilot(reason, facts)
    {
        return Some(denied);
    }
    let event = facts.event.as_deref();
    let block = match event {
        _ if hook.host == Some(HostName::Gemini)
            || event.is_some_and(|event| GEMINI_DECIDED.contains(&event)) =>
        {
            json!({"decision": "deny", "reason": reason})
        }
        Some("PreToolUse") => json!({"hookSpecificOutput": {
            "hookEventName": event, "permissionDecision": "deny", "permissionDecisionReason": reason,
        }}),
        Some("PermissionRequest") => json!({"hookSpecificOutput": {
            "hookEventName": event, "decision": {"behavior": "deny", "message": reason},
        }}),
        Some(event) if !DECIDED_AT_TOP.contains(&event) => return None,
        _ => json!({"decision": "block", "reason": reason}),
    };
    Some(say(&block))
}

/// Refuses a tool call as Copilot CLI understands it; `None` at its other events.
pub(super) fn deny_for_copilot(reason: &str, facts: &Facts) -> Option<ExitCode> {
    if facts.is_event("PermissionRequest") {
        Some(say(&json!({"behavior": "deny", "message": reason})))
    } else if facts.is_event("PreToolUse") {
        Some(say(
            &json!({"permissionDecision": "deny", "permissionDecisionReason": reason}),
        ))
    } else {
        None
    }
}

pub(super) fn say(answer: &Value) -> ExitCode {
    write(format!("{answer}\n").as_bytes(), b"");
    ExitCode::SUCCESS
}

/// A host that has stopped listening is not an error.
pub(super) fn write(stdout: &[u8], stderr: &[u8]) {
    let _ = io::stdout()
        .write_all(stdout)
        .and_then(|()| io::stdout().flush());
    let _ = io::stderr().write_all(stderr);
}
