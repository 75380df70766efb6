//! What Codex makes of a hook's exit code and output. It refuses every field that an event does not have.

use serde_json::Value;

use crate::host::Event;
use crate::host::conduct::{
    Answer, Ended, Field, Stage, Terms, Verdict, check_fields, lost_decision,
};

type Fields = &'static [(&'static str, Field)];

const EVERYWHERE: Fields = &[
    ("continue", Field::Switch),
    ("stopReason", Field::Text),
    ("suppressOutput", Field::Switch),
    ("systemMessage", Field::Text),
];
const SPECIFIC: (&str, Field) = ("hookSpecificOutput", Field::Object);
const DECISION: (&str, Field) = ("decision", Field::OneOf(&["block"]));
const REASON: (&str, Field) = ("reason", Field::Text);
const NAME: (&str, Field) = ("hookEventName", Field::Text);
const CONTEXT: (&str, Field) = ("additionalContext", Field::Text);
const BEFORE_TOOL: Fields = &[
    NAME,
    CONTEXT,
    ("permissionDecision", Field::OneOf(&["allow", "deny"])),
    ("permissionDecisionReason", Field::Text),
    ("updatedInput", Field::Object),
];

pub(super) fn read(event: &Event, terms: &Terms, ended: &Ended<'_>) -> Answer {
    let mut answer = match *ended {
        Ended::NotStarted(why) => Answer::failed(why),
        Ended::TimedOut(limit) => Answer::timed_out(limit),
        Ended::Exited {
            code: Some(0),
            stdout,
            ..
        } => read_stdout(event, stdout),
        Ended::Exited {
            code: Some(2),
            stderr,
            ..
        } if event.can_block => blocking(
            event,
            Some(&String::from_utf8_lossy(stderr)),
            "it exits 2 with no reason on stderr",
        ),
        Ended::Exited { code, stdout, .. } => {
            let is_json = stdout.trim_ascii_start().starts_with(b"{");
            let bad_output = is_json.then(|| "its JSON is read only after exit code 0".into());
            Answer {
                bad_output,
                ..Answer::exited(code)
            }
        }
    };
    let can_fail_closed = terms.fails_closed && event.stage() != Stage::Other;
    if terms.is_async {
        answer = Answer {
            failure: answer.failure,
            bad_output: answer.bad_output,
            ..Answer::default()
        };
    } else if let Some(why) = answer.failure.clone().filter(|_| can_fail_closed) {
        answer.block(event, Some(&format!("The hook failed: {why}")), "");
    }
    answer
}

fn blocking(event: &Event, reason: Option<&str>, complaint: &str) -> Answer {
    let mut answer = Answer::default();
    answer.block(event, reason, "");
    if answer.reason.is_some() {
        answer
    } else {
        Answer::refused(complaint)
    }
}

fn read_stdout(event: &Event, stdout: &[u8]) -> Answer {
    let text = String::from_utf8_lossy(stdout);
    let (text, lost) = (text.trim(), lost_decision(stdout));
    match serde_json::from_str::<Value>(text) {
        Ok(json) if json.is_object() => {
            read_json(event, without_nulls(event, json)).unwrap_or_else(Answer::refused)
        }
        _ if text.is_empty() => Answer::default(),
        _ if text.starts_with(['{', '[']) => Answer::refused(
            lost.unwrap_or("its output starts like JSON, and is not one JSON object".into()),
        ),
        _ if event.stage() == Stage::Stop => Answer::refused(lost.unwrap_or_else(|| {
            format!("it prints plain text, and {} takes only JSON", event.name)
        })),
        _ => {
            let mut answer = Answer {
                bad_output: lost,
                ..Answer::default()
            };
            answer
                .tell_model(matches!(event.stage(), Stage::Start | Stage::Prompt).then_some(text));
            answer
        }
    }
}

/// A known field that may be missing may also be null.
fn without_nulls(event: &Event, mut json: Value) -> Value {
    let own = fields(event.stage()).0;
    let is_optional = |key: &str| {
        ["stopReason", "systemMessage"].contains(&key) || own.iter().any(|(name, _)| *name == key)
    };
    if let Some(fields) = json.as_object_mut() {
        fields.retain(|key, value| !(value.is_null() && is_optional(key)));
    }
    json
}

/// An event's own fields, and those inside `hookSpecificOutput`.
fn fields(stage: Stage) -> (Fields, Fields) {
    match stage {
        Stage::Start => (&[SPECIFIC], &[NAME, CONTEXT]),
        Stage::Prompt | Stage::AfterTool => (&[SPECIFIC, DECISION, REASON], &[NAME, CONTEXT]),
        Stage::BeforeTool => (&[SPECIFIC, DECISION, REASON], BEFORE_TOOL),
        Stage::Permission => (&[SPECIFIC], &[NAME, ("decision", Field::Object)]),
        Stage::Stop => (&[DECISION, REASON], &[]),
        Stage::Other => (&[], &[]),
    }
}

fn check(event: &Event, object: &Value, fields: &[(&str, Field)]) -> Result<(), String> {
    let mut keys = object
        .as_object()
        .into_iter()
        .flat_map(|object| object.keys());
    match keys.find(|key| fields.iter().all(|(known, _)| known != key)) {
        Some(key) => Err(format!("{} has no field `{key}`", event.name)),
        None => check_fields(object, fields),
    }
}

fn read_json(event: &Event, json: Value) -> Result<Answer, String> {
    let (stage, specific) = (event.stage(), &json["hookSpecificOutput"]);
    let (outer, inner) = fields(stage);
    check(event, &json, &[EVERYWHERE, outer].concat())?;
    check(event, specific, inner)?;
    if specific.is_object()
        && specific["hookEventName"]
            .as_str()
            .and_then(super::super::events::find)
            .is_none()
    {
        return Err("`hookSpecificOutput` has no valid `hookEventName`".into());
    }
    let is_before = matches!(stage, Stage::BeforeTool | Stage::Permission);
    let unsupported = [
        ("continue", is_before && json["continue"] == false),
        ("stopReason", is_before && json["stopReason"].is_string()),
        (
            "suppressOutput",
            (is_before || stage == Stage::AfterTool) && json["suppressOutput"] == true,
        ),
    ];
    if let Some((key, _)) = unsupported.iter().find(|(_, is_there)| *is_there) {
        return Err(format!("{} does not support `{key}`", event.name));
    }
    let mut answer = decide(event, &json)?;
    answer.tell_user(json["systemMessage"].as_str());
    if answer.failure.is_none() {
        answer.tell_model(specific["additionalContext"].as_str());
    }
    Ok(answer)
}

fn decide(event: &Event, json: &Value) -> Result<Answer, String> {
    let (specific, reason) = (&json["hookSpecificOutput"], json["reason"].as_str());
    let (updated_input, no_reason) = (
        specific.get("updatedInput").cloned(),
        "it blocks with no reason",
    );
    let decision = specific["permissionDecision"]
        .as_str()
        .or(specific["decision"]["behavior"].as_str());
    let is_tool = matches!(event.stage(), Stage::BeforeTool | Stage::AfterTool);
    let mut answer = Answer::default();
    match (decision, event.stage()) {
        _ if json["continue"] == false => return Ok(stopping(event, json)),
        (Some("deny"), Stage::Permission) => {
            answer.block(event, specific["decision"]["message"].as_str(), "Denied")
        }
        (Some("deny"), _) => {
            answer = blocking(
                event,
                specific["permissionDecisionReason"].as_str(),
                no_reason,
            )
        }
        (Some("allow"), Stage::Permission) => answer.verdict = Verdict::Allow,
        (Some("allow"), _) if updated_input.is_some() => {
            answer = Answer {
                verdict: Verdict::Allow,
                updated_input,
                ..answer
            };
        }
        (Some(other), _) => return Err(format!("a bare \"{other}\" is not supported")),
        (None, _) if updated_input.is_some() => {
            return Err("`updatedInput` comes without \"allow\"".into());
        }
        (None, _) if json["decision"] == "block" => answer = blocking(event, reason, no_reason),
        (None, _)
            if (is_tool && reason.is_some())
                || specific.get("permissionDecisionReason").is_some() =>
        {
            return Err("it gives a reason and no decision".into());
        }
        (None, _) => {}
    }
    Ok(answer)
}

/// `"continue": false` replaces a tool's result, and ends the turn on any other event.
fn stopping(event: &Event, json: &Value) -> Answer {
    let (mut answer, reason) = (Answer::default(), json["stopReason"].as_str());
    match event.stage() {
        Stage::AfterTool => answer.block(
            event,
            json["reason"].as_str().or(reason),
            "Stopped by a hook",
        ),
        Stage::Start | Stage::Prompt => answer.block(event, reason, "Stopped by a hook"),
        _ => answer.tell_user(reason),
    }
    Answer {
        ends_turn: event.stage() != Stage::AfterTool,
        ..answer
    }
}
