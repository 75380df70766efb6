//! What Copilot CLI makes of a hook's exit code and output. It reads the JSON after exit codes 0 and 2. Any other end
//! is a failure, which before a tool denies the call.

use hookwright_protocol::keys::answer::{
    ADDITIONAL_CONTEXT, BEHAVIOR, DECISION, PERMISSION_DECISION, SPECIFIC_OUTPUT, UPDATED_INPUT,
};
use serde_json::Value;

use crate::hosts::Event;
use crate::hosts::copilot::selection::is_pascal_case;
use crate::hosts::runtime::{Answer, EventKind, HookExit, Verdict, diagnose_unparsed_json};

pub(super) fn interpret(event: &Event, exit: &HookExit<'_>) -> Answer {
    let (code, stdout, stderr) = match *exit {
        HookExit::NotStarted(why) => return fail(event, Answer::failed(why)),
        HookExit::TimedOut(limit) => return Answer::timed_out(limit),
        HookExit::Exited {
            code,
            stdout,
            stderr,
            ..
        } => (code, stdout, stderr),
    };
    if !matches!(code, Some(0 | 2)) {
        return fail(event, Answer::exited(code));
    }
    let is_exit_2 = code == Some(2);
    let mut answer = Answer::default();
    let text = take_progress_lines(stdout, &mut answer);
    let json = match serde_json::from_str(&text) {
        Ok(json) => json,
        Err(_) if text.trim().is_empty() => Value::Null,
        Err(_) if event.kind == EventKind::Permission && !is_exit_2 => {
            let why = "its output is not one JSON value, which denies the call";
            return fail(event, Answer::invalid_output(why));
        }
        Err(_) => {
            answer.bad_output = diagnose_unparsed_json(stdout);
            Value::Null
        }
    };
    let stderr = String::from_utf8_lossy(stderr);
    let warning = is_exit_2.then_some(&*stderr);
    match event.kind {
        EventKind::BeforeTool => read_before_tool(event, &json, is_exit_2, &mut answer),
        EventKind::Permission => read_permission(event, &json, is_exit_2, &mut answer),
        // After a tool has failed, a hook's warning is for the model.
        EventKind::AfterTool if !event.can_block => {
            answer.tell_model(warning.or(json[ADDITIONAL_CONTEXT].as_str()));
        }
        _ => {
            answer.tell_user(warning);
            read_other(event, &json, &mut answer);
        }
    }
    answer
}

fn fail(event: &Event, mut answer: Answer) -> Answer {
    if event.blocks_on_failure {
        answer.block(event, None, "Denied (hook errored)");
        answer.skips_later_hooks = true;
        answer.overrules_earlier_hooks = event.kind == EventKind::Permission;
    }
    answer
}

/// Shows the user each line of the form `{"type": "progress", "message": TEXT}`, and returns the other lines.
fn take_progress_lines(stdout: &[u8], answer: &mut Answer) -> String {
    let text = String::from_utf8_lossy(stdout);
    let mut rest = String::new();
    for line in text.trim_start_matches('\u{feff}').split_inclusive('\n') {
        let json: Value = serde_json::from_str(line).unwrap_or_default();
        match json["message"].as_str() {
            Some(message) if json["type"] == "progress" => answer.tell_user(Some(message)),
            _ => rest += line,
        }
    }
    rest
}

fn read_before_tool(event: &Event, json: &Value, is_exit_2: bool, answer: &mut Answer) {
    let specific = if is_pascal_case(event.name) {
        &json[SPECIFIC_OUTPUT]
    } else {
        &Value::Null
    };
    let field = |key| specific.get(key).unwrap_or(&json[key]);
    answer.tell_model(field(ADDITIONAL_CONTEXT).as_str());
    if is_exit_2 {
        let reason = json["permissionDecisionReason"].as_str();
        answer.block(event, reason, "Denied: hook exited with code 2");
        answer.skips_later_hooks = true;
        return;
    }
    let reason = field("permissionDecisionReason").as_str();
    match field(PERMISSION_DECISION).as_str() {
        Some("deny") => {
            answer.block(event, reason, "Denied: No reason provided");
            answer.skips_later_hooks = true;
        }
        Some("ask") => {
            answer.verdict = Verdict::Ask;
            answer.reason = reason.map(String::from);
            answer.tell_user(reason);
        }
        Some("allow") => answer.verdict = Verdict::Allow,
        _ => {}
    }
    answer.updated_input = match specific.get(UPDATED_INPUT).or(json.get("modifiedArgs")) {
        Some(Value::String(text)) => {
            Some(serde_json::from_str(text).unwrap_or(text.clone().into()))
        }
        input => input.filter(|input| input.is_object()).cloned(),
    };
}

fn read_permission(event: &Event, json: &Value, is_exit_2: bool, answer: &mut Answer) {
    if is_exit_2 || json[BEHAVIOR] == "deny" {
        answer.block(event, json["message"].as_str(), "Permission denied by hook");
        answer.ends_turn = json["interrupt"] == true;
    } else if json[BEHAVIOR] == "allow" {
        answer.verdict = Verdict::Allow;
    }
    answer.overrules_earlier_hooks = answer.verdict != Verdict::Pass;
}

fn read_other(event: &Event, json: &Value, answer: &mut Answer) {
    let (kind, decision) = (event.kind, json[DECISION].as_str());
    if matches!(kind, EventKind::Prompt | EventKind::Stop) {
        answer.overrules_earlier_hooks = decision.is_some();
    }
    let reason = json["reason"].as_str();
    let is_reason_enough = reason.is_some_and(|text| kind != EventKind::Stop || !text.is_empty());
    if decision == Some("block") && event.can_block {
        if is_reason_enough {
            answer.block(event, reason, "Blocked");
            answer.skips_later_hooks = kind == EventKind::AfterTool;
            answer.replaces_earlier_context = kind == EventKind::AfterTool;
            return;
        }
        answer.bad_output = Some("a block needs a `reason`".into());
    }
    let context = json[ADDITIONAL_CONTEXT].as_str();
    match kind {
        EventKind::SessionStart => answer.tell_model(context),
        EventKind::Prompt => {
            answer.tell_model(json["modifiedPrompt"].as_str());
            answer.tell_model(context);
            answer.replaces_earlier_context = context.is_some();
        }
        EventKind::AfterTool => {
            answer.tell_model(json["modifiedResult"]["textResultForLlm"].as_str());
            answer.tell_model(context);
        }
        _ if event.name == "userPromptTransformed" => {
            answer.tell_model(json["modifiedTransformedPrompt"].as_str())
        }
        _ => {}
    }
}
