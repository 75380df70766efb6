//! The hosts that run Claude Code's hook files, and understand other answers than it does.

use serde_json::{Value, json};

use crate::payload::PayloadFields;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CompatibleHost {
    Copilot,
    Cursor,
}

impl CompatibleHost {
    /// `None` under Claude Code, Codex and Gemini CLI. The payload counts for more than a variable, which one host
    /// inherits when it is started from another's terminal.
    pub fn detect(fields: &PayloadFields, is_set: impl Fn(&str) -> bool) -> Option<Self> {
        if fields.has_marker_key("cursor_version") {
            return Some(Self::Cursor);
        }
        if fields.has_marker_key("sessionId") {
            return Some(Self::Copilot);
        }
        let is_before_tool = fields.is_event("PreToolUse") || fields.is_permission_request();
        if is_set("GEMINI_SESSION_ID") && !is_before_tool {
            return None;
        }
        // Claude Code and Codex always name the transcript, and never give the time.
        let names_transcript = fields.has_marker_key("transcript_path");
        let gives_time = fields.has_marker_key("timestamp");
        match (names_transcript, gives_time) {
            (true, false) => None,
            (false, true) if is_before_tool => Some(Self::Copilot),
            _ if is_set("COPILOT_CLI") => Some(Self::Copilot),
            (false, false) if is_set("CURSOR_VERSION") => Some(Self::Cursor),
            _ => None,
        }
    }

    pub fn display_name(self) -> &'static str {
        match self {
            Self::Copilot => "Copilot CLI",
            Self::Cursor => "Cursor",
        }
    }

    /// Shows a message to the user. Neither host shows a `systemMessage`; Copilot CLI 1.0.102 shows this.
    pub fn notice(self, message: &str) -> Option<Value> {
        match self {
            Self::Copilot => Some(json!({"type": "progress", "message": message})),
            Self::Cursor => None,
        }
    }

    /// Whether a hook may refuse in the JSON that Claude Code takes.
    pub fn understands_usual_refusals(self) -> bool {
        self == Self::Cursor
    }

    /// Refuses a tool call in the host's own form. `None` at other events.
    pub fn tool_refusal(self, fields: &PayloadFields, reason: &str) -> Option<Value> {
        match self {
            Self::Copilot if fields.is_permission_request() => {
                Some(json!({"behavior": "deny", "message": reason}))
            }
            _ if !fields.is_event("PreToolUse") => None,
            Self::Copilot => {
                Some(json!({"permissionDecision": "deny", "permissionDecisionReason": reason}))
            }
            Self::Cursor => {
                Some(json!({"permission": "deny", "user_message": reason, "agent_message": reason}))
            }
        }
    }

    /// The exit code that shows stderr and blocks nothing, away from a tool call.
    pub fn warning_exit_code(self) -> u8 {
        match self {
            Self::Copilot => 2,
            Self::Cursor => 1,
        }
    }
}
