//! What Claude Code makes of a hook's exit code and output.

use serde_json::Value;

use crate::hosts::runtime::{
    Answer, EventKind, FieldType, HookExit, RunLimits, Verdict, WrongFieldType, check_fields,
    diagnose_unparsed_json,
};
use crate::hosts::{Event, Host};

const TOP_LEVEL_FIELDS: [(&str, FieldType); 7] = [
    ("continue", FieldType::Boolean),
    ("suppressOutput", FieldType::Boolean),
    ("stopReason", FieldType::Text),
    ("decision", FieldType::OneOf(&["approve", "block"])),
    ("reason", FieldType::Text),
    ("systemMessage", FieldType::Text),
    ("hookSpecificOutput", FieldType::Object),
];
const PRE_TOOL_USE_FIELDS: [(&str, FieldType); 3] = [
    (
        "permissionDecision",
        FieldType::OneOf(&["allow", "deny", "ask", "defer"]),
    ),
    ("permissionDecisionReason", FieldType::Text),
    ("updatedInput", FieldType::Object),
];
/// Claude Code 2.1.358 rejects an answer whose `hookSpecificOutput` names one of these events.
#[rustfmt::skip]
const WITHOUT_SPECIFIC_OUTPUT: [&str; 12] = [
    "ConfigChange", "DirectoryAdded", "InstructionsLoaded", "Interrupt", "PostCompact", "PreCompact", "SessionEnd",
    "StopFailure", "TaskCompleted", "TaskCreated", "TeammateIdle", "WorktreeRemove",
];
const HOW_TO_DENY: &str =
    r#"only `"decision": {"behavior": "deny"}` inside `hookSpecificOutput` refuses"#;
const DEFAULT_REASON: &str = "Blocked by hook";

/// Why Claude Code refuses what a hook printed.
#[derive(Debug, thiserror::Error)]
enum OutputError {
    #[error("its output is not valid JSON ({0})")]
    NotJson(serde_json::Error),
    #[error("`hookSpecificOutput` has no `hookEventName`")]
    NoEventName,
    #[error("`hookEventName` is \"{0}\", which is no event")]
    UnknownEvent(String),
    #[error("there is no `hookSpecificOutput` for {0}")]
    NoSpecificOutput(String),
    #[error(transparent)]
    WrongFieldType(#[from] WrongFieldType),
}

pub(super) fn interpret(event: &Event, limits: &RunLimits, exit: &HookExit<'_>) -> Answer {
    let (mut answer, is_failure) = match *exit {
        HookExit::NotStarted(why) => (Answer::failed(why), true),
        HookExit::TimedOut(limit) => (Answer::timed_out(limit), true),
        HookExit::Exited {
            code,
            stdout,
            stderr,
            is_held_open,
        } => {
            let mut answer = read_exit(event, code, stdout, &String::from_utf8_lossy(stderr));
            if is_held_open && code != Some(2) {
                reject_if_stream_held_open(event, &mut answer);
            }
            (answer, code != Some(0))
        }
    };
    // Exit code 2 is an answer, and no failure, also on an event that then ignores it.
    let exits_2 = matches!(exit, HookExit::Exited { code: Some(2), .. });
    let can_fail_closed =
        limits.fails_closed && event.can_block && event.kind != EventKind::Stop && !exits_2;
    // The hook takes the place of `git worktree add`, so any failure leaves no worktree.
    let can_fail_closed = can_fail_closed || event.name == "WorktreeCreate";
    if limits.is_async {
        answer = Answer {
            failure: answer.failure,
            bad_output: answer.bad_output,
            ..Answer::default()
        };
    } else if can_fail_closed
        && answer.verdict != Verdict::Block
        && (is_failure || answer.failure.is_some())
    {
        let why = answer
            .failure
            .get_or_insert("it exited with an error".into())
            .clone();
        let said = if let HookExit::Exited { stderr, .. } = exit {
            String::from_utf8_lossy(stderr)
        } else {
            "".into()
        };
        answer.block(
            event,
            Some(format!("The hook failed: {why}\n{said}").trim_end()),
            "",
        );
    }
    answer
}

fn read_exit(event: &Event, code: Option<i32>, stdout: &[u8], stderr: &str) -> Answer {
    let text = String::from_utf8_lossy(stdout);
    let text = text.trim_start_matches('\u{feff}').trim();
    let first_line = text
        .lines()
        .next()
        .and_then(|line| serde_json::from_str::<Value>(line).ok());
    if first_line.is_some_and(|line| line["async"] == true) {
        return Answer::default();
    }
    let mut answer = match parse(text) {
        Ok(Some(json)) => read_json(event, &json),
        Ok(None) if code == Some(0) => read_text(event, text, stdout),
        Ok(None) => Answer {
            bad_output: diagnose_unparsed_json(stdout),
            ..Answer::exited(code)
        },
        Err(error) => {
            Answer::invalid_output(diagnose_unparsed_json(stdout).unwrap_or(error.to_string()))
        }
    };
    if code == Some(2) && answer.verdict != Verdict::Block {
        let lower = stderr.to_lowercase();
        let lacks_script =
            text.is_empty() && (lower.contains("no such file") || lower.contains("can't open"));
        if event.blocks_on_exit_2 && !(lacks_script && event.kind == EventKind::Stop) {
            answer = Answer {
                failure: None,
                bad_output: None,
                ..answer
            };
            answer.block(event, Some(stderr), "No stderr output");
        } else if event.kind == EventKind::Permission {
            answer.bad_output = Some(format!("{} ignores exit code 2: {HOW_TO_DENY}", event.name));
        }
    }
    if answer.failure.is_some() {
        answer.tell_user(Some(stderr));
    }
    if event.kind == EventKind::Prompt && answer.verdict == Verdict::Block {
        answer.to_model.clear();
    }
    answer
}

/// `None` for plain text.
fn parse(text: &str) -> Result<Option<Value>, OutputError> {
    let is_unrelated = |line: &str| {
        serde_json::from_str::<Value>(line).is_ok_and(|line| {
            TOP_LEVEL_FIELDS
                .iter()
                .all(|(key, _)| line.get(key).is_none())
        })
    };
    if !text.starts_with('{') || !text.ends_with('}') {
        return Ok(None);
    }
    match serde_json::from_str(text) {
        Ok(json) => Ok(Some(json)),
        Err(_)
            if text
                .lines()
                .filter(|line| !line.trim().is_empty())
                .all(is_unrelated) =>
        {
            Ok(None)
        }
        Err(error) => Err(OutputError::NotJson(error)),
    }
}

fn read_text(event: &Event, text: &str, stdout: &[u8]) -> Answer {
    let mut answer = Answer {
        bad_output: diagnose_unparsed_json(stdout),
        ..Answer::default()
    };
    if event.name == "SessionStart" || event.kind == EventKind::Prompt {
        answer.tell_model(Some(text));
    }
    answer
}

fn read_json(event: &Event, json: &Value) -> Answer {
    if let Err(why) = validate_answer(json) {
        return Answer::invalid_output(why);
    }
    let mut answer = Answer {
        bad_output: find_misplaced_field(event, json),
        ..Answer::default()
    };
    let blocks =
        json["decision"] == "block" && event.can_block && event.kind != EventKind::Permission;
    let mut specific = &json["hookSpecificOutput"];
    if let Some(named) = specific["hookEventName"]
        .as_str()
        .filter(|named| *named != event.name)
    {
        let why = format!(
            "`hookEventName` is \"{named}\" where \"{}\" belongs",
            event.name
        );
        if json["decision"] != "block" {
            return Answer::invalid_output(why);
        }
        (answer.bad_output, specific) = (Some(why), &Value::Null);
    }
    answer.tell_user(json["systemMessage"].as_str());
    answer.tell_model(specific["additionalContext"].as_str());
    match event.kind {
        _ if blocks => answer.block(event, json["reason"].as_str(), DEFAULT_REASON),
        EventKind::BeforeTool => apply_permission_decision(event, json, specific, &mut answer),
        EventKind::Permission => match specific["decision"]["behavior"].as_str() {
            Some("deny") => answer.block(
                event,
                specific["decision"]["message"].as_str(),
                DEFAULT_REASON,
            ),
            Some("allow") => {
                answer.verdict = Verdict::Allow;
                answer.updated_input = specific["decision"].get("updatedInput").cloned();
            }
            _ => {}
        },
        EventKind::Other if event.name.starts_with("Elicitation") => {
            if matches!(specific["action"].as_str(), Some("decline" | "cancel")) {
                answer.block(event, None, DEFAULT_REASON);
            }
        }
        // Context keeps the turn going just as a block does.
        EventKind::Stop if !answer.to_model.is_empty() => {
            (answer.verdict, answer.reason) = (Verdict::Block, answer.to_model.first().cloned());
        }
        _ => {}
    }
    if json["continue"] == false && event.kind != EventKind::SessionStart {
        end_turn(event, json["stopReason"].as_str(), &mut answer);
    }
    answer
}

fn validate_answer(json: &Value) -> Result<(), OutputError> {
    check_fields(json, &TOP_LEVEL_FIELDS)?;
    let Some(specific) = json.get("hookSpecificOutput") else {
        return Ok(());
    };
    let named = specific["hookEventName"]
        .as_str()
        .ok_or(OutputError::NoEventName)?;
    super::Claude
        .event(named)
        .ok_or_else(|| OutputError::UnknownEvent(named.to_owned()))?;
    if WITHOUT_SPECIFIC_OUTPUT.contains(&named) {
        return Err(OutputError::NoSpecificOutput(named.to_owned()));
    }
    check_fields(specific, &[("additionalContext", FieldType::Text)])?;
    if named == "PreToolUse" {
        check_fields(specific, &PRE_TOOL_USE_FIELDS)?;
    }
    Ok(())
}

/// A field that is ignored without a word where it stands.
fn find_misplaced_field(event: &Event, json: &Value) -> Option<String> {
    let keys = ["permissionDecision", "additionalContext", "updatedInput"];
    let outside = keys
        .iter()
        .find(|key| json.get(key).is_some() && json["hookSpecificOutput"].get(key).is_none());
    if let Some(key) = outside
        && json.get("decision").is_none()
    {
        Some(format!("`{key}` counts only inside `hookSpecificOutput`"))
    } else if event.kind == EventKind::Permission
        && json["decision"] == "block"
        && json["hookSpecificOutput"].get("decision").is_none()
    {
        Some(format!(
            "{} ignores a `decision` at the top: {HOW_TO_DENY}",
            event.name
        ))
    } else if json["hookSpecificOutput"].get(keys[0]).is_some()
        && event.kind != EventKind::BeforeTool
    {
        json.get("decision")
            .is_none()
            .then(|| format!("`{}` means nothing on {}", keys[0], event.name))
    } else {
        (json["decision"] == "block" && !event.can_block)
            .then(|| format!("{} cannot be blocked", event.name))
    }
}

fn apply_permission_decision(event: &Event, json: &Value, specific: &Value, answer: &mut Answer) {
    let reason = specific["permissionDecisionReason"]
        .as_str()
        .or(json["reason"].as_str());
    answer.verdict = match specific["permissionDecision"]
        .as_str()
        .or(json["decision"].as_str())
    {
        Some("deny") => return answer.block(event, reason, DEFAULT_REASON),
        Some("ask") => Verdict::Ask,
        Some("allow" | "approve") => Verdict::Allow,
        _ => Verdict::Pass,
    };
    answer.updated_input = specific.get("updatedInput").cloned();
    answer.reason = reason.map(String::from);
    if answer.verdict == Verdict::Ask {
        answer.tell_user(reason);
    }
}

/// On a tool event the call still goes ahead, and the turn ends after it.
fn end_turn(event: &Event, reason: Option<&str>, answer: &mut Answer) {
    answer.ends_turn = true;
    answer.to_model.clear();
    answer.tell_user(reason);
    if event.kind == EventKind::Prompt {
        answer.verdict = Verdict::Block;
        answer.reason = reason.map(String::from).or(answer.reason.take());
    }
}

/// While a child holds a stream, more may follow, so the host refuses an answer that grants, rewrites or injects.
fn reject_if_stream_held_open(event: &Event, answer: &mut Answer) {
    let why = "a background child kept its output open, so its answer was not trusted";
    let injects = !answer.to_model.is_empty();
    let grants = answer.verdict == Verdict::Allow || answer.updated_input.is_some();
    match event.kind {
        EventKind::BeforeTool if answer.verdict != Verdict::Block && (injects || grants) => {
            *answer = Answer::failed(why);
            answer.block(event, Some(why), "");
        }
        EventKind::AfterTool | EventKind::Stop if injects => *answer = Answer::failed(why),
        _ => return,
    }
    answer.is_affected_by_child = true;
}
