//! Finds where a host does not take a hook's answer as its author meant it, and gives the form that it would take.
//!
//! `fire` asks about what a hook printed, and the rules about what its code would print.

use hookwright_protocol::keys::answer::{DECISION, EVENT_NAME, SPECIFIC_OUTPUT};
use hookwright_protocol::{Event, EventKind, answer, intent};
use serde_json::Value;

use super::answer::{Answer, HookExit, Verdict};
use super::host_runtime::{HostRuntime, RunLimits};
use crate::hosts::Host;

const LOST_REFUSAL: &str = "lost-refusal";
const BAD_OUTPUT: &str = "bad-output";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Mistake {
    /// `lost-refusal` or `bad-output`.
    pub rule: &'static str,
    pub message: String,
    /// The right form, ready to paste.
    pub advice: String,
    /// False where the author's meaning is inferred from words, and where little is lost.
    pub is_certain: bool,
    /// The answer would be right if it named its event.
    pub lacks_only_event_name: bool,
}

impl Mistake {
    fn new(rule: &'static str, message: String, advice: String) -> Self {
        Self {
            rule,
            message,
            advice,
            is_certain: true,
            lacks_only_event_name: false,
        }
    }
}

/// One finished run, and what its host makes of it.
struct Run<'a> {
    host: &'a dyn Host,
    event: &'a Event,
    code: i32,
    stdout: &'a str,
    stderr: &'a str,
    /// Null unless stdout is JSON.
    json: Value,
    answer: Answer,
}

pub fn find_mistake(host: &dyn Host, event: &Event, exit: &HookExit) -> Option<Mistake> {
    let HookExit::Exited {
        code: Some(code),
        stdout,
        stderr,
        ..
    } = *exit
    else {
        return None;
    };
    let answer = interpret(host.runtime(), event, code, stdout, stderr);
    let (stdout, stderr) = (
        String::from_utf8_lossy(stdout),
        String::from_utf8_lossy(stderr),
    );
    let run = Run {
        host,
        event,
        code,
        stdout: stdout.trim(),
        stderr: stderr.trim(),
        json: serde_json::from_str(&stdout).unwrap_or_default(),
        answer,
    };
    run.missing_event_name()
        .or_else(|| run.lost_refusal())
        .or_else(|| run.lost_reason())
        .or_else(|| run.bad_output())
}

fn interpret(
    runtime: &dyn HostRuntime,
    event: &Event,
    code: i32,
    stdout: &[u8],
    stderr: &[u8],
) -> Answer {
    let exit = HookExit::Exited {
        code: Some(code),
        stdout,
        stderr,
        is_held_open: false,
    };
    runtime.interpret(event, &RunLimits::default(), &exit)
}

/// How a hook refuses at this event.
pub fn how_to_refuse(host: &dyn Host, event: &Event) -> String {
    let json = answer::refusal(Some(host.name()), Some(event.name), "WHY");
    match (json, reads_reason_from_stderr(host, event)) {
        (Some(json), true) => {
            format!("Write the reason to stderr and exit with 2. Or exit with 0, and print: {json}")
        }
        (Some(json), false) => format!("Exit with 0, and print: {json}"),
        (None, _) => "Write the reason to stderr and exit with 2.".into(),
    }
}

/// Whether exit code 2 refuses at this event, with stderr for its reason.
pub fn reads_reason_from_stderr(host: &dyn Host, event: &Event) -> bool {
    event.blocks_on_exit_2
        && interpret(host.runtime(), event, 2, b"", b"WHY")
            .reason
            .is_some()
}

/// The answer that gives the model a text at this event, if there is one.
pub fn context_form(host: &dyn Host, event: &Event) -> Option<Value> {
    let json = host.runtime().context_answer(event, "TEXT");
    let answer = interpret(host.runtime(), event, 0, json.to_string().as_bytes(), b"");
    (!answer.to_model.is_empty() && event.kind != EventKind::Other).then_some(json)
}

impl Run<'_> {
    fn missing_event_name(&self) -> Option<Mistake> {
        self.answer.failure.as_ref()?;
        let mut named = self.json.clone();
        let specific = named.get_mut(SPECIFIC_OUTPUT)?.as_object_mut()?;
        if specific.contains_key(EVENT_NAME) {
            return None;
        }
        specific.shift_insert(0, EVENT_NAME.into(), self.event.name.into());
        let answer = interpret(
            self.host.runtime(),
            self.event,
            self.code,
            named.to_string().as_bytes(),
            b"",
        );
        if answer.failure.is_some() || answer.bad_output.is_some() {
            return None;
        }
        let loss = if answer.verdict == Verdict::Block {
            "its refusal is lost"
        } else {
            "all of it is lost"
        };
        let message = format!(
            "`{SPECIFIC_OUTPUT}` has no `{EVENT_NAME}`. {} rejects such an answer, so {loss}.",
            self.host.display_name()
        );
        let advice = format!(
            "Put \"{EVENT_NAME}\": \"{}\" inside `{SPECIFIC_OUTPUT}`.",
            self.event.name
        );
        Some(Mistake {
            lacks_only_event_name: true,
            ..Mistake::new(BAD_OUTPUT, message, advice)
        })
    }

    fn lost_refusal(&self) -> Option<Mistake> {
        let (host, event) = (self.host.display_name(), self.event);
        // `lost-exit-code` is about an exit code 2 that the event ignores.
        if !event.can_block
            || self.answer.verdict == Verdict::Block
            || (self.code == 2 && !event.blocks_on_exit_2)
        {
            return None;
        }
        let result = match event.kind {
            EventKind::BeforeTool if self.answer.ends_turn => {
                "the action goes ahead before the turn ends"
            }
            EventKind::Stop => "the turn ends all the same",
            EventKind::AfterTool => "the model is not told",
            _ => "the action goes ahead",
        };
        let why = self
            .answer
            .bad_output
            .as_ref()
            .map_or(String::new(), |why| format!(" ({why})"));
        let says_refused = self.json.is_null()
            && (intent::says_refused(self.stdout) || intent::says_refused(self.stderr));
        let is_nested = self
            .json
            .get(SPECIFIC_OUTPUT)
            .is_some_and(|inner| inner[DECISION].is_string());
        let place = if is_nested {
            format!(" inside `{SPECIFIC_OUTPUT}`")
        } else {
            String::new()
        };
        let (message, is_certain) = match intent::refusing_field(&self.json, event.kind) {
            Some(field) => (
                format!(
                    "This hook means to refuse with {field}{place}. {host} does not take that for a no{why}, so {result}."
                ),
                true,
            ),
            None if self.code == 2 && self.answer.bad_output.is_some() => (
                format!(
                    "This hook means to refuse, but {host} does not take it for a no{why}, so {result}."
                ),
                true,
            ),
            None if says_refused
                && (self.code == 1
                    || (self.code == 0
                        && event.kind == EventKind::BeforeTool
                        && self.starts_with_refusal())) =>
            {
                (
                    format!(
                        "This hook says that it refuses, and exits with code {}. {host} does not take that for a no, so {result}.",
                        self.code
                    ),
                    false,
                )
            }
            None => return None,
        };
        Some(Mistake {
            is_certain,
            ..Mistake::new(LOST_REFUSAL, message, how_to_refuse(self.host, event))
        })
    }

    /// Beside exit code 0, a refusing word counts only where it leads the message.
    fn starts_with_refusal(&self) -> bool {
        [self.stdout, self.stderr].iter().any(|text| {
            text.trim_start_matches(|c: char| !c.is_alphabetic())
                .starts_with("BLOCKED")
        })
    }

    fn lost_reason(&self) -> Option<Mistake> {
        if self.answer.verdict != Verdict::Block
            || self.answer.reason.is_some()
            || self.answer.ends_turn
        {
            return None;
        }
        let reader = if self.event.kind == EventKind::Prompt {
            "user"
        } else {
            "model"
        };
        let place = match intent::reason_key(&self.json) {
            Some(_) if self.event.kind == EventKind::Prompt && intent::has_notice(&self.json) => {
                return None;
            }
            Some(key) if self.code == 0 => format!("is under `{key}`"),
            _ if self.code == 2
                && !self.stdout.is_empty()
                && (self.json.is_null() || intent::reason_key(&self.json).is_some()) =>
            {
                "goes to stdout".into()
            }
            _ if self.code == 2 && !self.stderr.is_empty() => "goes to stderr".into(),
            _ => return None,
        };
        let message = format!(
            "This hook refuses, but its reason {place}, where {} does not look for it. The {reader} is not told why.",
            self.host.display_name()
        );
        Some(Mistake {
            is_certain: false,
            ..Mistake::new(LOST_REFUSAL, message, how_to_refuse(self.host, self.event))
        })
    }

    fn bad_output(&self) -> Option<Mistake> {
        let (host, event) = (self.host.display_name(), self.event);
        let loses_context = intent::adds_context(&self.json)
            && self.answer.to_model.is_empty()
            && self.answer.verdict != Verdict::Block
            && !self.answer.ends_turn;
        let loses_notice = intent::has_notice(&self.json) && self.answer.to_user.is_empty();
        let message = match (&self.answer.bad_output, &self.answer.failure) {
            (Some(why), Some(_)) => format!("{host} rejects this answer on {}: {why}.", event.name),
            (Some(why), None) => format!("{host} does not read this answer as it is meant: {why}."),
            (None, None) if loses_context => format!(
                "{host} ignores the context in this answer on {}, so the model never gets it.",
                event.name
            ),
            (None, None) if loses_notice => {
                format!("{host} ignores the message in this answer, so the user never sees it.")
            }
            _ => return None,
        };
        let refuses = intent::refusing_field(&self.json, event.kind).is_some();
        let is_text = self.json.is_null() && !self.stdout.starts_with('{');
        let advice = match context_form(self.host, event) {
            _ if refuses && event.can_block => how_to_refuse(self.host, event),
            _ if is_text && self.answer.verdict == Verdict::Block => {
                "Send the text to stderr, and print one JSON object or nothing.".into()
            }
            _ if refuses => "Move the hook to an event that can be blocked.".into(),
            Some(form) if intent::adds_context(&self.json) || is_text => {
                format!("To tell the model, print: {form}")
            }
            _ if intent::adds_context(&self.json) || intent::has_notice(&self.json) || is_text => {
                format!(
                    "To tell the user, print: {}",
                    answer::notice_for(self.host.name(), "TEXT")
                )
            }
            _ if self.json.is_null() => {
                "Print one JSON object and nothing else. Have a JSON library or jq write it.".into()
            }
            _ => "To let the action go ahead, print nothing and exit with 0.".into(),
        };
        let is_certain =
            self.answer.failure.is_some() || loses_context || refuses || self.json.is_null();
        Some(Mistake {
            is_certain,
            ..Mistake::new(BAD_OUTPUT, message, advice)
        })
    }
}
