//! A host's payload as those that Claude Code would have sent, and the hook's reply as the host's answer.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::WRITTEN_FOR;
use super::hosts::translation;
use super::limits::{Feature, Limit};
use super::names::{current_tool_name, limits};
use super::reply::{Decision, Reply, push_text};
use super::table::{Fields, Machine, Translation, fields_of, text};
use super::tool_call::{Folders, Origin, ToolCall, host_input, read_calls};
use crate::keys::answer::SYSTEM_MESSAGE;
use crate::keys::payload::{
    EVENT, FILE_PATH, SESSION_ID, TIMESTAMP, TOOL_INPUT, TOOL_NAME, TOOL_RESPONSE, TRANSCRIPT_PATH,
};
use crate::{Event, EventKind, HostName, MatcherSubject, NoticeForm, answer};

/// The fields with which a matcher is compared. No event has more than one, apart from a subagent's tool calls.
const SUBJECT_KEYS: [&str; 6] = [
    TOOL_NAME,
    "source",
    "trigger",
    "notification_type",
    "reason",
    "agent_type",
];

pub struct Request {
    /// Claude Code's event.
    pub event: &'static Event,
    /// One for each start of the hook: none where Claude Code would not have started it, and several for a patch.
    pub payloads: Vec<Value>,
    pub cwd: Option<PathBuf>,
    pub session: Option<String>,
    /// What has been left as the host sent it.
    pub untranslated: Option<RequestError>,
    host: HostName,
    host_event: &'static Event,
    translation: &'static Translation,
    origin: Origin,
    host_input: Value,
    /// Whether the hook is not asked about some file of the call.
    is_partial: bool,
}

/// Why a payload cannot be translated. None holds any of its text.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum RequestError {
    #[error("hookwright cannot translate for this host")]
    UnsupportedHost,
    #[error("it is not a JSON object")]
    NotAnObject,
    #[error("Claude Code has no such event")]
    UnknownEvent,
    #[error("its patch names no file")]
    EmptyPatch,
}

impl Request {
    /// `event` is the host's name for it. With names in `only`, a call of any other built-in tool is left out, and
    /// so is an event whose source or the like is not among them.
    pub fn read(
        host: HostName,
        event: Option<&str>,
        payload: &str,
        only: &[String],
        machine: &dyn Machine,
    ) -> Result<Request, RequestError> {
        let translation = translation(host).ok_or(RequestError::UnsupportedHost)?;
        let parsed = crate::lenient_json::parse_json(payload.trim_start_matches('\u{feff}'));
        let Ok(Value::Object(mut fields)) = parsed else {
            return Err(RequestError::NotAnObject);
        };
        let (event, host_event) =
            find_events(host, translation, event).ok_or(RequestError::UnknownEvent)?;
        let starts_hook = (translation.adapt_payload)(event.name, &mut fields, machine);
        add_common_fields(event, translation, &mut fields);
        let mut request = Request {
            event,
            payloads: Vec::new(),
            cwd: text(&fields, "cwd").map(PathBuf::from),
            session: text(&fields, SESSION_ID).map(str::to_owned),
            untranslated: None,
            host,
            host_event,
            translation,
            origin: Origin::Unknown,
            host_input: Value::Null,
            is_partial: false,
        };
        if !starts_hook {
            return Ok(request);
        }
        if event.matcher_subject == MatcherSubject::Tool {
            request.add_tool_calls(fields, machine);
        } else {
            request.payloads.push(fields.into());
        }
        let count = request.payloads.len();
        request
            .payloads
            .retain(|payload| is_wanted(event, payload, only));
        request.is_partial = request.payloads.len() < count;
        Ok(request)
    }

    fn add_tool_calls(&mut self, mut fields: Fields, machine: &dyn Machine) {
        self.host_input = fields.remove(TOOL_INPUT).unwrap_or(json!({}));
        let name = text(&fields, TOOL_NAME).unwrap_or_default();
        let folders = Folders {
            cwd: self.cwd.as_deref().unwrap_or(Path::new("")),
            machine,
        };
        let (origin, mut calls) = read_calls(self.translation, name, &self.host_input, &folders);
        self.origin = origin;
        if calls.is_empty() {
            self.untranslated = Some(RequestError::EmptyPatch);
            self.origin = Origin::Unknown;
            calls.push(ToolCall {
                name: name.to_owned(),
                input: self.host_input.clone(),
            });
        }
        // A guard is asked about each reading of a path. Once the tool has run, the likeliest will do.
        if self.event.kind == EventKind::AfterTool && matches!(origin, Origin::Mapped(_)) {
            calls.truncate(1);
        }
        for call in calls {
            let mut fields = fields.clone();
            if let Some(output) = text(&fields, TOOL_RESPONSE) {
                let response = call.response(output);
                fields.insert(TOOL_RESPONSE.into(), response);
            }
            if self.event.kind != EventKind::Permission && !fields.contains_key("tool_use_id") {
                fields.insert("tool_use_id".into(), self.call_id(&call).into());
            }
            fields.insert(TOOL_NAME.into(), call.name.into());
            fields.insert(TOOL_INPUT.into(), call.input);
            self.payloads.push(fields.into());
        }
    }

    /// Puts the fields of the host's own input beside Claude Code's.
    pub fn keep_native_fields(&mut self) {
        let Origin::Mapped(_) = self.origin else {
            return;
        };
        for payload in &mut self.payloads {
            let mut input = fields_of(self.host_input.clone());
            input.extend(fields_of(payload[TOOL_INPUT].take()));
            payload[TOOL_INPUT] = input.into();
        }
    }

    /// Whether the running host takes a hook's failure at this event for a refusal.
    pub fn fails_closed(&self) -> bool {
        self.host_event.blocks_on_failure
    }

    /// Whether a hook's output is an answer that only the running host understands.
    pub fn is_native_answer(&self, stdout: &str) -> bool {
        let json = crate::lenient_json::parse_json(stdout).unwrap_or_default();
        let mut keys = self.translation.own_answer_keys.iter();
        keys.any(|key| json.get(key).is_some())
    }

    /// The answer that adds `file_path` to the host's own input, for the hooks that run after this one. `None` for a
    /// call that is not about one file.
    pub fn answer_adding_file_path(&self) -> Option<Value> {
        let path = self.payloads.first()?[TOOL_INPUT].get(FILE_PATH)?;
        if !matches!(self.origin, Origin::Mapped(_)) || self.event.kind != EventKind::BeforeTool {
            return None;
        }
        let mut input = self.host_input.clone();
        input[FILE_PATH] = path.clone();
        let reply = Reply {
            changed_input: Some(input),
            ..Reply::default()
        };
        Some((self.translation.write_answer)(self.host_event, &reply).into())
    }

    /// For a host that gives a call no id. It is the same before and after the call, as hooks expect.
    fn call_id(&self, call: &ToolCall) -> String {
        let mut hasher = DefaultHasher::new();
        (&self.session, &call.name, &call.input).hash(&mut hasher);
        format!("toolu_{:016x}", hasher.finish())
    }

    /// Joins the replies to `payloads`, which are in the same order, and leaves out what the host cannot express.
    /// Returns the limits that have cost the reply some of its meaning.
    pub fn combine(&self, replies: Vec<Reply>) -> (Reply, Vec<Limit>) {
        let mut combined: Option<Reply> = None;
        for (mut reply, payload) in replies.into_iter().zip(&self.payloads) {
            reply
                .changed_input
                .take_if(|changed| *changed == payload[TOOL_INPUT]);
            match &mut combined {
                Some(combined) => combined.merge(reply),
                None => combined = Some(reply),
            }
        }
        let mut reply = combined.unwrap_or_default();
        if self.is_partial {
            reply.merge(Reply::default());
        }
        if matches!(self.origin, Origin::Split) {
            refuse_changed_input(&mut reply);
        }
        let mut lost = Vec::new();
        for limit in limits(self.host, self.event.name) {
            if reply.uses(limit.feature) && !self.replace_feature(&mut reply, limit.feature) {
                lost.push(limit);
            }
        }
        (reply, lost)
    }

    /// Puts the nearest thing that the host can do in a feature's place. False if there is none.
    fn replace_feature(&self, reply: &mut Reply, feature: Feature) -> bool {
        match feature {
            Feature::Allow if reply.changed_input.is_none() => reply.decision = Decision::None,
            Feature::Allow => {}
            Feature::Ask => {
                let reason = format!(
                    "A hook wants the user to confirm this first. {}",
                    reply.reason
                );
                reply.refuse(&reason);
            }
            Feature::ChangedInput => refuse_changed_input(reply),
            Feature::EndTurn => {
                let reason = reply.stop_reason.take().unwrap_or_default();
                if self.event.kind == EventKind::Stop {
                    reply.decision = Decision::None;
                    push_text(&mut reply.messages, Some(&reason));
                } else if !reply.is_refusal() {
                    reply.refuse(&reason);
                }
            }
            Feature::Refusal => {
                reply.decision = Decision::None;
                push_text(&mut reply.context, Some(&reply.reason));
                return self.event.kind == EventKind::AfterTool;
            }
            Feature::Context if reply.is_refusal() => {}
            _ => return false,
        }
        true
    }

    /// What to print, with exit code 0, for a reply from [`Request::combine`]. `notice` is one more message for the user.
    pub fn answer(&self, mut reply: Reply, notice: Option<&str>) -> String {
        push_text(&mut reply.messages, notice);
        if let Origin::Mapped(mapping) = self.origin {
            let changed = reply.changed_input.take();
            reply.changed_input = changed.map(|it| host_input(mapping, &self.host_input, it));
        }
        // Some hosts drop the context of a refusal. That of a refused prompt is dropped by Claude Code too.
        if reply.is_refusal() {
            let context = std::mem::take(&mut reply.context);
            let mut parts = Vec::new();
            push_text(&mut parts, Some(&reply.reason));
            if self.event.kind != EventKind::Prompt {
                context
                    .iter()
                    .for_each(|text| push_text(&mut parts, Some(text)));
            }
            reply.reason = parts.join("\n\n");
        }
        if reply.is_refusal() && reply.reason.is_empty() {
            reply.reason = answer::DEFAULT_REASON.into();
        }
        if let Some(words) = &mut reply.stop_reason
            && words.is_empty()
        {
            words.clone_from(&reply.reason);
        }
        let mut fields = if reply.is_refusal() && reply.stop_reason.is_none() {
            let refusal =
                answer::refusal(Some(self.host), Some(self.host_event.name), &reply.reason);
            fields_of(refusal.unwrap_or_default())
        } else {
            (self.translation.write_answer)(self.host_event, &reply)
        };
        let mut stdout = String::new();
        if !reply.messages.is_empty() {
            let message = reply.messages.join("\n");
            match self.host.spec().notice_form {
                NoticeForm::ProgressLine => stdout = format!("{}\n", answer::progress(&message)),
                _ => drop(fields.insert(SYSTEM_MESSAGE.into(), message.into())),
            }
        }
        // Even an empty object is printed. Without it, Gemini CLI would take the hook's stderr for its answer.
        format!("{stdout}{}\n", Value::Object(fields))
    }
}

fn find_events(
    host: HostName,
    translation: &Translation,
    name: Option<&str>,
) -> Option<(&'static Event, &'static Event)> {
    let name = name?;
    let (event, _) = translation.events.iter().find(|(_, own)| *own == name)?;
    Some((WRITTEN_FOR.spec().event(event)?, host.spec().event(name)?))
}

fn add_common_fields(event: &Event, translation: &Translation, fields: &mut Fields) {
    fields.insert(EVENT.into(), event.name.into());
    // By these a hook, or hookwright inside it, would know the other host.
    fields.remove(TIMESTAMP);
    fields.remove("turn_id");
    if text(fields, TRANSCRIPT_PATH).is_none() {
        fields.insert(TRANSCRIPT_PATH.into(), "".into());
    }
    if !matches!(event.kind, EventKind::SessionStart | EventKind::Other) {
        fields.entry("permission_mode").or_insert("default".into());
    }
    let source = text(fields, "source");
    let mut sources = translation.sources.iter();
    if let Some((name, _)) = sources.find(|(_, own)| source == Some(own)) {
        fields.insert("source".into(), (*name).into());
    }
}

/// The host's own matcher is the only judge of a tool that is not built into Claude Code.
fn is_wanted(event: &Event, payload: &Value, only: &[String]) -> bool {
    let subject = SUBJECT_KEYS.iter().find_map(|key| payload[key].as_str());
    let Some(subject) = subject.filter(|_| !only.is_empty()) else {
        return true;
    };
    match event.matcher_subject {
        MatcherSubject::None => true,
        MatcherSubject::Tool if !WRITTEN_FOR.spec().tools.names.contains(&subject) => true,
        _ => only.iter().any(|name| current_tool_name(name) == subject),
    }
}

/// A change may be what keeps the call safe, so the call must not go ahead without it.
fn refuse_changed_input(reply: &mut Reply) {
    if let Some(changed) = reply.changed_input.take()
        && !reply.is_refusal()
    {
        reply.refuse(&format!(
            "A hook requires a change that cannot be made to this call. Make the call again so that it amounts to this: {changed}"
        ));
    }
}
