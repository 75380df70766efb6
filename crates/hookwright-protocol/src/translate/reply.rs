//! What a Claude Code hook meant by its exit code and output.
//!
//! A refusal counts in any host's form, since it may take effect on the running host today. An `allow` or a changed
//! input counts only where Claude Code would take it.

use serde_json::Value;

use super::limits::Feature;
use crate::keys::answer::{
    ADDITIONAL_CONTEXT, BEHAVIOR, CONTINUE, DECISION, EVENT_NAME, PERMISSION_DECISION,
    SPECIFIC_OUTPUT, SYSTEM_MESSAGE, UPDATED_INPUT,
};
use crate::{Event, EventKind, HostName, answer};

const PERMISSION_REASON: &str = "permissionDecisionReason";
const KNOWN_SPECIFIC_FIELDS: [&str; 6] = [
    EVENT_NAME,
    ADDITIONAL_CONTEXT,
    DECISION,
    PERMISSION_DECISION,
    PERMISSION_REASON,
    UPDATED_INPUT,
];

/// Of the decisions on several files, the greatest holds. So a patch is allowed only if each of its files is.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Decision {
    Allow,
    #[default]
    None,
    Ask,
    Refuse,
}

/// The default is a hook that says nothing.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Reply {
    pub(super) decision: Decision,
    pub(super) reason: String,
    /// The words of a hook that ends the turn.
    pub(super) stop_reason: Option<String>,
    pub(super) context: Vec<String>,
    /// For the user.
    pub(super) messages: Vec<String>,
    pub(super) changed_input: Option<Value>,
    pub(super) has_other_fields: bool,
}

/// Why Claude Code would have shown an error, and gone on. Each is the rest of a sentence that starts with "the hook".
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum ReplyError {
    #[error("failed with exit code {0}")]
    Exited(i32),
    #[error("printed something that is not valid JSON, which was passed on as it is")]
    NotJson,
}

impl Reply {
    /// `event` is Claude Code's.
    pub fn read(event: &Event, code: i32, stdout: &str, stderr: &str) -> Result<Reply, ReplyError> {
        let stdout = stdout.trim_start_matches('\u{feff}').trim();
        let json = parse_object(stdout);
        let mut reply = match &json {
            Some(json) => Reply::from_json(event, json),
            None => refusal_among_lines(event, stdout).unwrap_or_default(),
        };
        if reply.is_refusal() {
            return Ok(reply);
        }
        if code == 2 && !is_missing_script(event, stdout, stderr) {
            if event.can_block {
                reply.refuse(stderr);
            } else {
                push_text(&mut reply.messages, Some(stderr));
            }
            return Ok(reply);
        }
        match json {
            Some(_) => Ok(reply),
            None if code != 0 => Err(ReplyError::Exited(code)),
            None if goes_to_background(stdout) => Ok(reply),
            None if stdout.starts_with('{') && stdout.ends_with('}') && !is_json_lines(stdout) => {
                Err(ReplyError::NotJson)
            }
            None => {
                if event.name == "SessionStart" || event.kind == EventKind::Prompt {
                    push_text(&mut reply.context, Some(stdout));
                }
                Ok(reply)
            }
        }
    }

    pub fn refusal(reason: &str) -> Reply {
        let mut reply = Reply::default();
        reply.refuse(reason);
        reply
    }

    pub fn is_refusal(&self) -> bool {
        self.decision == Decision::Refuse
    }

    /// Joins the reply about one more file of the same call.
    pub fn merge(&mut self, other: Reply) {
        if other.decision > self.decision {
            (self.decision, self.reason) = (other.decision, other.reason);
        }
        self.stop_reason = self.stop_reason.take().or(other.stop_reason);
        self.changed_input = self.changed_input.take().or(other.changed_input);
        self.has_other_fields |= other.has_other_fields;
        for text in &other.context {
            push_text(&mut self.context, Some(text));
        }
        for text in &other.messages {
            push_text(&mut self.messages, Some(text));
        }
    }

    pub(super) fn refuse(&mut self, reason: &str) {
        self.decision = Decision::Refuse;
        self.reason = reason.trim().to_owned();
    }

    pub(super) fn uses(&self, feature: Feature) -> bool {
        match feature {
            Feature::Refusal => self.is_refusal(),
            Feature::Ask => self.decision == Decision::Ask,
            Feature::Allow => self.decision == Decision::Allow,
            Feature::ChangedInput => self.changed_input.is_some(),
            Feature::Context => !self.context.is_empty(),
            Feature::EndTurn => self.stop_reason.is_some(),
            Feature::OtherAnswer => self.has_other_fields,
            _ => false,
        }
    }

    fn from_json(event: &Event, json: &Value) -> Reply {
        let specific = &json[SPECIFIC_OUTPUT];
        let permission = &specific[DECISION];
        let mut reply = Reply::default();
        let reasons = [
            &specific[PERMISSION_REASON],
            &permission["message"],
            &json["reason"],
            &json[PERMISSION_REASON],
            &json["message"],
        ];
        let reason = reasons.into_iter().find_map(Value::as_str);
        reply.reason = reason.unwrap_or_default().trim().to_owned();
        reply.decision = read_decision(event, json);
        if is_accepted(event, json) {
            let changed = [&specific[UPDATED_INPUT], &permission[UPDATED_INPUT]];
            let is_before_tool =
                matches!(event.kind, EventKind::BeforeTool | EventKind::Permission);
            if is_before_tool {
                reply.changed_input = changed.into_iter().find(|it| it.is_object()).cloned();
            }
        } else if reply.decision == Decision::Allow {
            reply.decision = Decision::None;
        }
        push_text(&mut reply.context, specific[ADDITIONAL_CONTEXT].as_str());
        push_text(&mut reply.context, json[ADDITIONAL_CONTEXT].as_str());
        push_text(&mut reply.messages, json[SYSTEM_MESSAGE].as_str());
        let mut keys = specific.as_object().into_iter().flat_map(|it| it.keys());
        reply.has_other_fields = keys.any(|key| !KNOWN_SPECIFIC_FIELDS.contains(&key.as_str()));
        // At the end of a turn, context keeps the agent going just as a block does.
        if event.kind == EventKind::Stop
            && !reply.is_refusal()
            && let Some(context) = specific[ADDITIONAL_CONTEXT].as_str()
            && !context.trim().is_empty()
        {
            reply.context.clear();
            reply.refuse(context);
        }
        if json[CONTINUE] == false && event.can_block {
            reply.stop_reason = Some(json["stopReason"].as_str().unwrap_or_default().to_owned());
        }
        reply
    }
}

/// A hook's refusal of a tool call in the host's form, for when the event is not known. No other answer shows by itself
/// which event it is for.
pub fn tool_refusal(host: HostName, stdout: &str) -> Option<Value> {
    let json = parse_object(stdout.trim_start_matches('\u{feff}'))?;
    let specific = &json[SPECIFIC_OUTPUT];
    let reason = specific[PERMISSION_REASON]
        .as_str()
        .filter(|reason| !reason.trim().is_empty());
    let refuses = specific[PERMISSION_DECISION] == "deny" || specific[PERMISSION_DECISION] == "ask";
    refuses.then(|| answer::deny_tool(host, reason.unwrap_or(answer::DEFAULT_REASON)))
}

fn read_decision(event: &Event, json: &Value) -> Decision {
    let specific = &json[SPECIFIC_OUTPUT];
    let words = [
        &json[DECISION],
        &json[PERMISSION_DECISION],
        &json[BEHAVIOR],
        &specific[PERMISSION_DECISION],
        &specific[DECISION][BEHAVIOR],
    ];
    let says = |word: &str| words.iter().any(|said| *said == word);
    let allows = specific[PERMISSION_DECISION] == "allow" || json[DECISION] == "approve";
    match event.kind {
        _ if !event.can_block => Decision::None,
        // Only the usual form counts here, since a refusal makes the agent go on.
        EventKind::Stop if json[DECISION] != "block" => Decision::None,
        _ if says("block") || says("deny") => Decision::Refuse,
        EventKind::BeforeTool if says("ask") || says("defer") => Decision::Ask,
        EventKind::BeforeTool if allows => Decision::Allow,
        EventKind::Permission if specific[DECISION][BEHAVIOR] == "allow" => Decision::Allow,
        _ => Decision::None,
    }
}

/// Whether Claude Code would take the answer, as far as that decides on an `allow` or a changed input.
fn is_accepted(event: &Event, json: &Value) -> bool {
    let names_event = json
        .get(SPECIFIC_OUTPUT)
        .is_none_or(|specific| specific[EVENT_NAME] == event.name);
    names_event
        && json
            .get(DECISION)
            .is_none_or(|word| word == "approve" || word == "block")
}

/// A guard's refusal that has other lines around it.
fn refusal_among_lines(event: &Event, stdout: &str) -> Option<Reply> {
    if !matches!(
        event.kind,
        EventKind::BeforeTool | EventKind::Permission | EventKind::Prompt
    ) {
        return None;
    }
    let answers = stdout.lines().filter_map(parse_object);
    answers
        .map(|json| Reply::from_json(event, &json))
        .find(|reply| reply.decision >= Decision::Ask)
}

/// Python and dash exit 2 for a script that is not there. Claude Code does not let that keep a turn going.
fn is_missing_script(event: &Event, stdout: &str, stderr: &str) -> bool {
    let stderr = stderr.to_lowercase();
    event.kind == EventKind::Stop
        && stdout.is_empty()
        && (stderr.contains("no such file") || stderr.contains("can't open"))
}

fn goes_to_background(stdout: &str) -> bool {
    let first = stdout.lines().next().and_then(parse_object);
    first.is_some_and(|line| line["async"] == true)
}

/// Claude Code takes several objects, one to a line, for plain text.
fn is_json_lines(stdout: &str) -> bool {
    let mut lines = stdout.lines().filter(|line| !line.trim().is_empty());
    lines.all(|line| parse_object(line).is_some())
}

fn parse_object(text: &str) -> Option<Value> {
    crate::lenient_json::parse_json(text)
        .ok()
        .filter(Value::is_object)
}

/// Adds a text, unless it is blank or there already.
pub(super) fn push_text(texts: &mut Vec<String>, text: Option<&str>) {
    let text = text.unwrap_or_default().trim();
    if !text.is_empty() && !texts.iter().any(|known| known == text) {
        texts.push(text.to_owned());
    }
}
