//! What Cursor makes of a hook's exit code and output. At a gate, output that it cannot read blocks.

use hookwright_protocol::RefusalForm;
use hookwright_protocol::keys::answer::{
    ADDITIONAL_CONTEXT, CONTINUE, DECISION, EVENT_NAME, PERMISSION_DECISION, SPECIFIC_OUTPUT,
};
use serde_json::Value;

use crate::hosts::Event;
use crate::hosts::cursor::claude_format;
use crate::hosts::runtime::{Answer, EventKind, FieldType, HookExit, Verdict, check_fields};

const DEFAULT_REASON: &str = "Blocked by a hook";
const PERMISSION: &str = "permission";
const USER_MESSAGE: &str = "user_message";
/// The one gate that also takes Claude Code's answers.
const TOOL_GATE: &str = "preToolUse";
const READ_GATES: [&str; 2] = ["beforeReadFile", "beforeTabFileRead"];
const WITH_CONTEXT: [&str; 5] = [
    "sessionStart",
    "beforeSubmitPrompt",
    TOOL_GATE,
    "postToolUse",
    "postToolUseFailure",
];
/// How many opening braces are tried, from the end, as the start of the answer.
const MAX_STARTS: usize = 64;

fn is_gate(event: &Event) -> bool {
    event.refusal_form == Some(RefusalForm::Permission)
}

pub(super) fn interpret(event: &Event, fails_closed: bool, exit: &HookExit<'_>) -> Answer {
    let mut answer = match *exit {
        HookExit::NotStarted(why) => Answer::failed(why),
        HookExit::TimedOut(limit) => Answer::timed_out(limit),
        HookExit::Exited {
            code: Some(2),
            stdout,
            stderr,
            ..
        } if event.can_block => {
            let said = if stdout.trim_ascii().is_empty() {
                stderr
            } else {
                stdout
            };
            let mut answer = Answer::default();
            answer.block(event, Some(&String::from_utf8_lossy(said)), DEFAULT_REASON);
            answer
        }
        HookExit::Exited {
            code: Some(0),
            stdout,
            ..
        } => match String::from_utf8_lossy(stdout).trim() {
            "" if fails_closed => Answer::failed("it printed nothing"),
            "" => Answer::default(),
            text => read_output(event, text),
        },
        HookExit::Exited { code, .. } => Answer::exited(code),
    };
    let blocks = fails_closed || (is_gate(event) && answer.bad_output.is_some());
    if let Some(failure) = answer.failure.clone().filter(|_| blocks && event.can_block) {
        answer.block(event, Some(&failure), DEFAULT_REASON);
    }
    answer
}

fn read_output(event: &Event, text: &str) -> Answer {
    match trailing_json(text) {
        Some(json) => read_json(event, &json),
        None if is_gate(event) => {
            Answer::invalid_output("it is not JSON, and that blocks the action")
        }
        None if text.starts_with('{') => Answer::invalid_output("it is not JSON"),
        None => Answer::default(),
    }
}

/// The whole text, or else the object with which it ends.
fn trailing_json(text: &str) -> Option<Value> {
    let starts = text.rmatch_indices('{').take(MAX_STARTS);
    let mut candidates = [text].into_iter().chain(starts.map(|(at, _)| &text[at..]));
    candidates.find_map(|candidate| serde_json::from_str(candidate).ok())
}

fn read_json(event: &Event, json: &Value) -> Answer {
    if is_gate(event)
        && let Err(why) = check_gate_answer(event, json)
    {
        return Answer::invalid_output(format!("{why}, and that blocks the action"));
    }
    let specific = specific_output(event, json);
    let mut answer = Answer::default();
    let reason = [USER_MESSAGE, "agent_message", "reason", "stopReason"]
        .iter()
        .find_map(|key| json[key].as_str())
        .or(specific["permissionDecisionReason"].as_str());
    if refuses(event, json, specific) {
        answer.block(event, reason, DEFAULT_REASON);
    } else if is_gate(event) && json[PERMISSION] == "allow" {
        answer.verdict = Verdict::Allow;
    }
    if event.kind == EventKind::Stop {
        let keeps_going = json[DECISION] == "block" || specific[DECISION] == "block";
        let reason = reason
            .or(specific["reason"].as_str())
            .filter(|_| keeps_going);
        answer.tell_model(json["followup_message"].as_str().or(reason));
    }
    if WITH_CONTEXT.contains(&event.name) {
        let contexts = [
            &json["additional_context"],
            &json[ADDITIONAL_CONTEXT],
            &specific[ADDITIONAL_CONTEXT],
        ];
        answer.tell_model(contexts.into_iter().find_map(Value::as_str));
    }
    answer
}

fn check_gate_answer(event: &Event, json: &Value) -> Result<(), String> {
    if !json.is_object() {
        return Err("it is no JSON object".into());
    }
    let permissions: &[&str] = if READ_GATES.contains(&event.name) {
        &["allow", "deny"]
    } else {
        &["allow", "deny", "ask"]
    };
    let fields = [
        (PERMISSION, FieldType::OneOf(permissions)),
        (USER_MESSAGE, FieldType::Text),
    ];
    check_fields(json, &fields).map_err(|wrong| wrong.to_string())
}

/// `hookSpecificOutput`, unless it names an event by anything but Claude Code's name for this one.
fn specific_output<'a>(event: &Event, json: &'a Value) -> &'a Value {
    let specific = &json[SPECIFIC_OUTPUT];
    match specific[EVENT_NAME].as_str() {
        None | Some("") => specific,
        Some(name) if claude_format::event_for(name) == Some(event.name) => specific,
        Some(_) => &Value::Null,
    }
}

fn refuses(event: &Event, json: &Value, specific: &Value) -> bool {
    let stops = json[CONTINUE] == false || json[DECISION] == "block";
    if event.kind == EventKind::Prompt {
        return stops;
    }
    let as_in_claude = stops || json[DECISION] == "deny" || specific[PERMISSION_DECISION] == "deny";
    (is_gate(event) && json[PERMISSION] == "deny") || (event.name == TOOL_GATE && as_in_claude)
}
