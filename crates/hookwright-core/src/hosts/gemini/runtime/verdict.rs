//! What Gemini CLI makes of a hook's exit code and output: JSON alone decides, and the code counts only for text.

use serde_json::Value;

use crate::hosts::Event;
use crate::hosts::runtime::{Answer, EventKind, HookExit, Verdict, diagnose_unparsed_json};

const DEFAULT_REASON: &str = "No reason provided";

pub(super) fn interpret(event: &Event, exit: &HookExit<'_>) -> Answer {
    let (code, stdout, stderr) = match *exit {
        HookExit::NotStarted(why) => return Answer::failed(why),
        HookExit::TimedOut(limit) => return Answer::timed_out(limit),
        HookExit::Exited {
            code,
            stdout,
            stderr,
            ..
        } => (code, stdout, stderr),
    };
    let mut answer = if code == Some(0) {
        Answer::default()
    } else {
        Answer::exited(code)
    };
    let trimmed = |bytes| {
        String::from_utf8_lossy(bytes)
            .trim_start_matches('\u{feff}')
            .trim()
            .to_owned()
    };
    let text = Some(trimmed(stdout))
        .filter(|text| !text.is_empty())
        .unwrap_or_else(|| trimmed(stderr));
    let json = match serde_json::from_str(&text) {
        Ok(Value::String(inner)) => serde_json::from_str(&inner),
        parsed => parsed,
    };
    match json {
        Ok(json) => read_json(event, &json, &mut answer),
        Err(_) if text.is_empty() => {}
        Err(_) if code.is_some_and(|code| code > 1) && event.can_block => {
            answer.block(event, Some(&text), "")
        }
        Err(_) => {
            answer.bad_output = diagnose_unparsed_json(stdout);
            answer.tell_user(Some(&text));
        }
    }
    if code == Some(2) && event.can_block && answer.verdict != Verdict::Block {
        let why = if text.is_empty() {
            "it exits 2 and prints no reason"
        } else {
            "its JSON overrides exit code 2"
        };
        answer.bad_output = Some(why.into());
    }
    if code == Some(2) && answer.verdict == Verdict::Block {
        answer.failure = None;
    }
    answer
}

fn read_json(event: &Event, json: &Value, answer: &mut Answer) {
    let stage = event.kind;
    let specific = &json["hookSpecificOutput"];
    let reason = json["stopReason"].as_str().or(json["reason"].as_str());
    answer.tell_user(json["systemMessage"].as_str());
    if json["continue"] == false && event.can_block {
        answer.ends_turn = true;
        if stage == EventKind::Stop {
            answer.tell_user(reason)
        } else {
            answer.block(event, reason, DEFAULT_REASON)
        }
        return answer.to_model.clear();
    }
    match json["decision"].as_str() {
        Some("block" | "deny") if event.can_block => {
            return answer.block(event, reason, DEFAULT_REASON);
        }
        Some("block" | "deny") => {
            answer.bad_output = Some(format!("{} cannot be blocked", event.name))
        }
        Some("ask") if stage == EventKind::BeforeTool => answer.verdict = Verdict::Ask,
        Some("allow" | "approve") if stage == EventKind::BeforeTool => {
            answer.verdict = Verdict::Allow
        }
        None if matches!(
            specific["permissionDecision"].as_str(),
            Some("deny" | "ask")
        ) =>
        {
            answer.bad_output = Some(
                "`permissionDecision` is another host's field, and here `decision` counts".into(),
            );
        }
        _ => {}
    }
    match stage {
        EventKind::SessionStart | EventKind::Prompt | EventKind::AfterTool => {
            answer.tell_model(specific["additionalContext"].as_str())
        }
        EventKind::BeforeTool => {
            answer.updated_input = specific
                .get("tool_input")
                .filter(|new| new.is_object())
                .cloned()
        }
        _ => {}
    }
}
