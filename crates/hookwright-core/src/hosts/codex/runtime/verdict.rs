//! What Codex makes of a hook's exit code and output. It refuses every field that an event does not have.

use serde_json::Value;

use crate::hosts::Event;
use crate::hosts::runtime::{
    Answer, EventKind, FieldType, HookExit, RunLimits, Verdict, WrongFieldType, check_fields,
    diagnose_unparsed_json,
};

type FieldTable = &'static [(&'static str, FieldType)];

const COMMON_FIELDS: FieldTable = &[
    ("continue", FieldType::Boolean),
    ("stopReason", FieldType::Text),
    ("suppressOutput", FieldType::Boolean),
    ("systemMessage", FieldType::Text),
];
const HOOK_SPECIFIC_OUTPUT: (&str, FieldType) = ("hookSpecificOutput", FieldType::Object);
const DECISION: (&str, FieldType) = ("decision", FieldType::OneOf(&["block"]));
const REASON: (&str, FieldType) = ("reason", FieldType::Text);
const HOOK_EVENT_NAME: (&str, FieldType) = ("hookEventName", FieldType::Text);
const ADDITIONAL_CONTEXT: (&str, FieldType) = ("additionalContext", FieldType::Text);
const PRE_TOOL_USE_FIELDS: FieldTable = &[
    HOOK_EVENT_NAME,
    ADDITIONAL_CONTEXT,
    ("permissionDecision", FieldType::OneOf(&["allow", "deny"])),
    ("permissionDecisionReason", FieldType::Text),
    ("updatedInput", FieldType::Object),
];

/// Why Codex refuses a hook's JSON.
#[derive(Debug, thiserror::Error)]
enum OutputError {
    #[error("{0} has no field `{1}`")]
    UnknownField(&'static str, String),
    #[error("{0} does not support `{1}`")]
    UnsupportedField(&'static str, &'static str),
    #[error("`hookSpecificOutput` has no valid `hookEventName`")]
    NoEventName,
    #[error("a bare \"{0}\" is not supported")]
    BareDecision(String),
    #[error("`updatedInput` comes without \"allow\"")]
    InputWithoutAllow,
    #[error("it gives a reason and no decision")]
    ReasonWithoutDecision,
    #[error(transparent)]
    WrongFieldType(#[from] WrongFieldType),
}

pub(super) fn interpret(event: &Event, limits: &RunLimits, exit: &HookExit<'_>) -> Answer {
    let mut answer = match *exit {
        HookExit::NotStarted(why) => Answer::failed(why),
        HookExit::TimedOut(limit) => Answer::timed_out(limit),
        HookExit::Exited {
            code: Some(0),
            stdout,
            ..
        } => read_stdout(event, stdout),
        HookExit::Exited {
            code: Some(2),
            stderr,
            ..
        } if event.can_block => block_if_reason_given(
            event,
            Some(&String::from_utf8_lossy(stderr)),
            "it exits 2 with no reason on stderr",
        ),
        HookExit::Exited { code, stdout, .. } => {
            let is_json = stdout.trim_ascii_start().starts_with(b"{");
            let bad_output = is_json.then(|| "its JSON is read only after exit code 0".into());
            Answer {
                bad_output,
                ..Answer::exited(code)
            }
        }
    };
    let can_fail_closed = limits.fails_closed && event.kind != EventKind::Other;
    if limits.is_async {
        answer = Answer {
            failure: answer.failure,
            bad_output: answer.bad_output,
            ..Answer::default()
        };
    } else if can_fail_closed && let Some(why) = answer.failure.clone() {
        answer.block(event, Some(&format!("The hook failed: {why}")), "");
    }
    answer
}

fn block_if_reason_given(event: &Event, reason: Option<&str>, complaint: &str) -> Answer {
    let mut answer = Answer::default();
    answer.block(event, reason, "");
    if answer.reason.is_some() {
        answer
    } else {
        Answer::invalid_output(complaint)
    }
}

fn read_stdout(event: &Event, stdout: &[u8]) -> Answer {
    let text = String::from_utf8_lossy(stdout);
    let text = text.trim();
    let diagnosis = diagnose_unparsed_json(stdout);
    match serde_json::from_str::<Value>(text) {
        Ok(json) if json.is_object() => {
            read_json(event, without_nulls(event, json)).unwrap_or_else(Answer::invalid_output)
        }
        _ if text.is_empty() => Answer::default(),
        _ if text.starts_with(['{', '[']) => Answer::invalid_output(
            diagnosis.unwrap_or("its output starts like JSON, and is not one JSON object".into()),
        ),
        _ if event.kind == EventKind::Stop => {
            Answer::invalid_output(diagnosis.unwrap_or_else(|| {
                format!("it prints plain text, and {} takes only JSON", event.name)
            }))
        }
        _ => {
            let mut answer = Answer {
                bad_output: diagnosis,
                ..Answer::default()
            };
            if matches!(event.kind, EventKind::SessionStart | EventKind::Prompt) {
                answer.tell_model(Some(text));
            }
            answer
        }
    }
}

/// A known field that may be missing may also be null.
fn without_nulls(event: &Event, mut json: Value) -> Value {
    let own = allowed_fields(event.kind).0;
    let is_optional = |key: &str| {
        ["stopReason", "systemMessage"].contains(&key) || own.iter().any(|(name, _)| *name == key)
    };
    if let Some(fields) = json.as_object_mut() {
        fields.retain(|key, value| !(value.is_null() && is_optional(key)));
    }
    json
}

/// An event's own fields, and those inside `hookSpecificOutput`.
fn allowed_fields(kind: EventKind) -> (FieldTable, FieldTable) {
    match kind {
        EventKind::SessionStart => (
            &[HOOK_SPECIFIC_OUTPUT],
            &[HOOK_EVENT_NAME, ADDITIONAL_CONTEXT],
        ),
        EventKind::Prompt | EventKind::AfterTool => (
            &[HOOK_SPECIFIC_OUTPUT, DECISION, REASON],
            &[HOOK_EVENT_NAME, ADDITIONAL_CONTEXT],
        ),
        EventKind::BeforeTool => (
            &[HOOK_SPECIFIC_OUTPUT, DECISION, REASON],
            PRE_TOOL_USE_FIELDS,
        ),
        EventKind::Permission => (
            &[HOOK_SPECIFIC_OUTPUT],
            &[HOOK_EVENT_NAME, ("decision", FieldType::Object)],
        ),
        EventKind::Stop => (&[DECISION, REASON], &[]),
        EventKind::Other => (&[], &[]),
    }
}

fn validate_fields(
    event: &Event,
    object: &Value,
    fields: &[(&str, FieldType)],
) -> Result<(), OutputError> {
    let mut keys = object
        .as_object()
        .into_iter()
        .flat_map(|object| object.keys());
    match keys.find(|key| fields.iter().all(|(known, _)| known != key)) {
        Some(key) => Err(OutputError::UnknownField(event.name, key.clone())),
        None => Ok(check_fields(object, fields)?),
    }
}

fn read_json(event: &Event, json: Value) -> Result<Answer, OutputError> {
    let kind = event.kind;
    let specific = &json["hookSpecificOutput"];
    let (outer, inner) = allowed_fields(kind);
    validate_fields(event, &json, &[COMMON_FIELDS, outer].concat())?;
    validate_fields(event, specific, inner)?;
    if specific.is_object()
        && specific["hookEventName"]
            .as_str()
            .and_then(crate::hosts::codex::events::find)
            .is_none()
    {
        return Err(OutputError::NoEventName);
    }
    let is_before = matches!(kind, EventKind::BeforeTool | EventKind::Permission);
    let unsupported = [
        ("continue", is_before && json["continue"] == false),
        ("stopReason", is_before && json["stopReason"].is_string()),
        (
            "suppressOutput",
            (is_before || kind == EventKind::AfterTool) && json["suppressOutput"] == true,
        ),
    ];
    if let Some((key, _)) = unsupported.iter().find(|(_, is_there)| *is_there) {
        return Err(OutputError::UnsupportedField(event.name, key));
    }
    let mut answer = read_decision(event, &json)?;
    answer.tell_user(json["systemMessage"].as_str());
    if answer.failure.is_none() {
        answer.tell_model(specific["additionalContext"].as_str());
    }
    Ok(answer)
}

fn read_decision(event: &Event, json: &Value) -> Result<Answer, OutputError> {
    let specific = &json["hookSpecificOutput"];
    let reason = json["reason"].as_str();
    let updated_input = specific.get("updatedInput").cloned();
    let no_reason = "it blocks with no reason";
    let decision = specific["permissionDecision"]
        .as_str()
        .or(specific["decision"]["behavior"].as_str());
    let is_tool = matches!(event.kind, EventKind::BeforeTool | EventKind::AfterTool);
    let mut answer = Answer::default();
    match (decision, event.kind) {
        _ if json["continue"] == false => return Ok(read_continue_false(event, json)),
        (Some("deny"), EventKind::Permission) => {
            answer.block(event, specific["decision"]["message"].as_str(), "Denied")
        }
        (Some("deny"), _) => {
            answer = block_if_reason_given(
                event,
                specific["permissionDecisionReason"].as_str(),
                no_reason,
            )
        }
        (Some("allow"), EventKind::Permission) => answer.verdict = Verdict::Allow,
        (Some("allow"), _) if updated_input.is_some() => {
            answer = Answer {
                verdict: Verdict::Allow,
                updated_input,
                ..answer
            };
        }
        (Some(other), _) => return Err(OutputError::BareDecision(other.to_owned())),
        (None, _) if updated_input.is_some() => {
            return Err(OutputError::InputWithoutAllow);
        }
        (None, _) if json["decision"] == "block" => {
            answer = block_if_reason_given(event, reason, no_reason)
        }
        (None, _)
            if (is_tool && reason.is_some())
                || specific.get("permissionDecisionReason").is_some() =>
        {
            return Err(OutputError::ReasonWithoutDecision);
        }
        (None, _) => {}
    }
    Ok(answer)
}

/// `"continue": false` replaces a tool's result, and ends the turn on any other event.
fn read_continue_false(event: &Event, json: &Value) -> Answer {
    let mut answer = Answer::default();
    let reason = json["stopReason"].as_str();
    match event.kind {
        EventKind::AfterTool => answer.block(
            event,
            json["reason"].as_str().or(reason),
            "Stopped by a hook",
        ),
        EventKind::SessionStart | EventKind::Prompt => {
            answer.block(event, reason, "Stopped by a hook")
        }
        _ => answer.tell_user(reason),
    }
    Answer {
        ends_turn: event.kind != EventKind::AfterTool,
        ..answer
    }
}
