//! The JSON with which a hook answers its host.

use serde_json::{Map, Value, json};

use crate::event::{EventKind, RefusalForm};
use crate::hosts::{HostName, event_of_any_host};
use crate::keys::answer::{CONTINUE, DECISION, SPECIFIC_OUTPUT, SYSTEM_MESSAGE};
use crate::spec::NoticeForm;

/// For a refusal that gives no reason, which Codex would take for a failure.
pub const DEFAULT_REASON: &str = "Blocked by a hook.";

/// Shows a message to the user, and decides nothing.
pub fn notice(message: &str) -> Value {
    json!({SYSTEM_MESSAGE: message})
}

/// The same for a host whose [`crate::NoticeForm`] is a line of progress.
pub fn progress(message: &str) -> Value {
    json!({"type": "progress", "message": message})
}

/// Shows a message to the user of this host, and decides nothing.
pub fn notice_for(host: HostName, message: &str) -> Value {
    match host.spec().notice_form {
        NoticeForm::ProgressLine => progress(message),
        NoticeForm::SystemMessage | NoticeForm::None => notice(message),
    }
}

/// Decides nothing. An explicit allow would skip the host's own permission prompt. `None` is to print nothing.
pub fn neutral(event: Option<&str>, notice: Option<&str>) -> Option<Value> {
    let mut fields = Map::new();
    if let Some(event) = event.and_then(event_of_any_host)
        && event.refusal_form == Some(RefusalForm::PermissionDecision)
    {
        fields.insert(SPECIFIC_OUTPUT.into(), json!({"hookEventName": event.name}));
    }
    if let Some(notice) = notice {
        fields.insert(SYSTEM_MESSAGE.into(), notice.into());
    }
    if fields.is_empty() {
        None
    } else {
        Some(fields.into())
    }
}

/// Gives the model a text, at the events that take one.
pub fn context(event: &str, text: &str) -> Value {
    json!({SPECIFIC_OUTPUT: {"hookEventName": event, "additionalContext": text}})
}

/// At the end of a turn, makes the model go on. Every host takes this form there.
pub fn keep_going(reason: &str) -> Value {
    refusal_in_form(RefusalForm::Block, "", reason)
}

/// Refuses what is about to happen. `None` at an event that has no JSON for that.
pub fn refusal(host: Option<HostName>, event: Option<&str>, reason: &str) -> Option<Value> {
    let form = match (host.and_then(|host| host.spec().refusal_form), event) {
        (Some(form), _) => form,
        (None, Some(event)) => {
            let own = host.and_then(|host| host.spec().event(event)?.refusal_form);
            own.or_else(|| event_of_any_host(event)?.refusal_form)?
        }
        (None, None) => RefusalForm::Block,
    };
    Some(refusal_in_form(form, event.unwrap_or_default(), reason))
}

/// Stops a tool call. Gemini CLI 0.72.0 runs the tool despite Claude Code's form.
pub fn deny_tool(host: HostName, reason: &str) -> Value {
    let event = host.spec().event_of_kind(EventKind::BeforeTool);
    let form = event.and_then(|event| event.refusal_form);
    refusal_in_form(
        form.unwrap_or(RefusalForm::Block),
        event.map_or("", |event| event.name),
        reason,
    )
}

fn refusal_in_form(form: RefusalForm, event: &str, reason: &str) -> Value {
    match form {
        RefusalForm::Block => json!({"decision": "block", "reason": reason}),
        RefusalForm::Deny => json!({"decision": "deny", "reason": reason}),
        RefusalForm::PermissionDecision => json!({"hookSpecificOutput": {
            "hookEventName": event, "permissionDecision": "deny", "permissionDecisionReason": reason,
        }}),
        RefusalForm::DenyBehavior => json!({"hookSpecificOutput": {
            "hookEventName": event, "decision": {"behavior": "deny", "message": reason},
        }}),
        RefusalForm::TopLevelPermissionDecision => {
            json!({"permissionDecision": "deny", "permissionDecisionReason": reason})
        }
        RefusalForm::TopLevelBehavior => json!({"behavior": "deny", "message": reason}),
        RefusalForm::Permission => {
            json!({"permission": "deny", "user_message": reason, "agent_message": reason})
        }
    }
}

/// The shortest refusal of a permission request, as advice shows it to an author.
pub fn permission_refusal_example(event: &str) -> String {
    format!(
        r#"{{"hookSpecificOutput": {{"hookEventName": "{event}", "decision": {{"behavior": "deny"}}}}}}"#
    )
}

/// Whether a host would understand this object as a hook's answer.
pub fn is_answer(fields: &Map<String, Value>) -> bool {
    const WITHOUT_DECISION: [&str; 4] = [CONTINUE, "stopReason", "suppressOutput", SYSTEM_MESSAGE];
    match (fields.get(SPECIFIC_OUTPUT), fields.get(DECISION)) {
        (None, None) => fields
            .keys()
            .all(|key| WITHOUT_DECISION.contains(&key.as_str())),
        (specific, decision) => {
            specific.is_some_and(Value::is_object) || decision.is_some_and(Value::is_string)
        }
    }
}
