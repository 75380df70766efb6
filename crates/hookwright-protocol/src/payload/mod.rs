//! A host's payload as a built-in guard receives it, and the answers that the host obeys.

mod scanner;
mod slashes;
pub(crate) mod tools;

use std::path::PathBuf;

use serde_json::Value;

use crate::lenient_json::parse_json;
use crate::translate::{self, Machine, Request};
use crate::{EventKind, HostName, Meaning, answer, event_kind};

pub use scanner::{BOM, PayloadFields, PayloadScanner};
pub use slashes::with_forward_slashes;
pub use tools::ToolEffect;

/// The guards know the payloads of these hosts. Those of any other are translated into Claude Code's first.
const READ_AS_SENT: [HostName; 3] = [HostName::Claude, HostName::Codex, HostName::Gemini];

#[derive(Debug)]
pub struct HookPayload {
    pub host: HostName,
    fields: Value,
    /// Where a translation has made one call of each file in a patch, those after the first.
    more_calls: Vec<Value>,
}

#[derive(Debug, thiserror::Error)]
pub enum PayloadError {
    #[error("the host's payload is not JSON ({0})")]
    NotJson(serde_json::Error),
    #[error("the host's payload is not a JSON object")]
    NotAnObject,
    #[error("the host's payload is of an event that the guards do not know")]
    OtherEvent,
}

/// What a payload says of the turn's last words.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FinalMessage<'a> {
    /// The last block of text.
    Message(&'a str),
    /// All that the model has said since the prompt, blocked replies included (Gemini CLI 0.72.0).
    AllSincePrompt(&'a str),
    /// No text. Claude Code 2.1.358 also sends none when a blank block follows a real answer.
    Absent,
}

impl HookPayload {
    /// Without `host`, the payload's own keys tell who sent it.
    pub fn parse(
        text: &str,
        host: Option<HostName>,
        machine: &dyn Machine,
    ) -> Result<HookPayload, PayloadError> {
        let fields: Value = parse_json(text).map_err(PayloadError::NotJson)?;
        if !fields.is_object() {
            return Err(PayloadError::NotAnObject);
        }
        let scanned = PayloadFields::of(text);
        let sender = match fields["hook_event_name"].as_str() {
            Some("AfterAgent" | "BeforeTool") => HostName::Gemini,
            _ if fields["turn_id"].is_string() => HostName::Codex,
            _ => HostName::Claude,
        };
        let running = scanned.running_host(host, &|_| false);
        if translate::is_supported(running) && !READ_AS_SENT.contains(&running) {
            return Self::translate(text, running, scanned.event.as_deref(), machine);
        }
        Ok(HookPayload {
            fields,
            ..Self::empty(host.or(Some(sender)))
        })
    }

    fn translate(
        text: &str,
        host: HostName,
        event: Option<&str>,
        machine: &dyn Machine,
    ) -> Result<HookPayload, PayloadError> {
        let request = Request::read(host, event, text, &[], machine);
        let mut payloads = request.map_or(Vec::new(), |it| it.payloads).into_iter();
        Ok(HookPayload {
            host,
            fields: payloads.next().ok_or(PayloadError::OtherEvent)?,
            more_calls: payloads.collect(),
        })
    }

    /// Stands in for a payload that could not be read.
    pub fn empty(host: Option<HostName>) -> HookPayload {
        HookPayload {
            host: host.unwrap_or_default(),
            fields: Value::Null,
            more_calls: Vec::new(),
        }
    }

    fn text(&self, key: &str) -> Option<&str> {
        self.fields[key]
            .as_str()
            .filter(|text| !text.trim_start().is_empty())
    }

    pub fn event(&self) -> Option<&str> {
        self.text("hook_event_name")
    }

    pub fn session_id(&self) -> Option<&str> {
        self.text("session_id")
    }

    pub fn agent_type(&self) -> Option<&str> {
        self.text("agent_type")
    }

    pub fn agent_id(&self) -> Option<&str> {
        self.text("agent_id")
    }

    pub fn cwd(&self) -> Option<PathBuf> {
        self.text("cwd").map(PathBuf::from)
    }

    /// The variable in which the host names the project's folder.
    pub fn project_variable(&self) -> Option<&'static str> {
        self.host.spec().exported_name(Meaning::Project)
    }

    /// The copy of the project in which Claude Code has isolated this agent, if it has.
    pub fn worktree(&self) -> Option<PathBuf> {
        let folder = self.cwd()?;
        let is_worktree = |folder: &&std::path::Path| {
            folder
                .parent()
                .is_some_and(|all| all.ends_with(".claude/worktrees"))
        };
        folder.ancestors().find(is_worktree).map(PathBuf::from)
    }

    pub fn is_subagent_stop(&self) -> bool {
        self.event() == Some("SubagentStop")
    }

    /// Whether a model's turn is ending. Claude Code 2.1.358 also fires SubagentStop for a compaction, with an
    /// empty type, and a summary may well quote a leak.
    pub fn ends_turn(&self) -> bool {
        match self.event() {
            Some("SubagentStop") => self.fields["agent_type"] != "",
            event => event.is_none_or(|event| event_kind(event) == EventKind::Stop),
        }
    }

    /// Whether a hook has already kept this turn from ending. Gemini CLI 0.72.0 forgets that at a tool call.
    pub fn was_blocked(&self) -> bool {
        !matches!(
            self.fields["stop_hook_active"],
            Value::Null | Value::Bool(false)
        )
    }

    /// Whether this is surely the first time that the agent stops since the prompt.
    pub fn is_first_stop(&self) -> bool {
        !self.was_blocked() && self.host != HostName::Gemini
    }

    /// The transcript of the agent that is stopping.
    pub fn transcript_path(&self) -> Option<&str> {
        self.text(if self.is_subagent_stop() {
            "agent_transcript_path"
        } else {
            "transcript_path"
        })
    }

    pub fn final_message(&self) -> FinalMessage<'_> {
        match self.host {
            HostName::Gemini => {
                FinalMessage::AllSincePrompt(self.text("prompt_response").unwrap_or_default())
            }
            _ => self
                .text("last_assistant_message")
                .map_or(FinalMessage::Absent, FinalMessage::Message),
        }
    }

    pub fn is_before_tool(&self) -> bool {
        self.event()
            .is_none_or(|event| event_kind(event) == EventKind::BeforeTool)
    }

    pub fn tool_effect(&self) -> ToolEffect {
        let effect_of = |call: &Value| {
            let tool = call["tool_name"].as_str().unwrap_or_default();
            ToolEffect::from_tool_call(tool, &call["tool_input"])
        };
        let mut effect = effect_of(&self.fields);
        for call in &self.more_calls {
            if let (ToolEffect::Writes(paths), ToolEffect::Writes(more)) =
                (&mut effect, effect_of(call))
            {
                paths.extend(more);
            }
        }
        effect
    }

    /// The answer that makes the model go on.
    pub fn block_answer(&self, reason: &str) -> Value {
        answer::keep_going(reason)
    }

    /// The answer that stops a tool call.
    pub fn deny_answer(&self, reason: &str) -> Value {
        answer::deny_tool(self.host, reason)
    }
}
