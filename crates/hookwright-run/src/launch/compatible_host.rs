//! The hosts that run Claude Code's hook files, and understand other answers than it does.

use super::scanner::PayloadFields;
use crate::runtime::Environment;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum CompatibleHost {
    Copilot,
    Cursor,
}

impl CompatibleHost {
    /// `None` under Claude Code, Codex and Gemini CLI. The payload counts for more than a variable, which one host
    /// inherits when it is started from another's terminal.
    pub(super) fn detect(
        facts: &PayloadFields,
        environment: &Environment,
    ) -> Option<CompatibleHost> {
        if facts.has_marker_key("cursor_version") {
            return Some(CompatibleHost::Cursor);
        }
        if facts.has_marker_key("sessionId") {
            return Some(CompatibleHost::Copilot);
        }
        if environment.var("GEMINI_SESSION_ID").is_some() && !facts.is_before_tool() {
            return None;
        }
        // Claude Code and Codex always name the transcript, and never give the time.
        let is_under_copilot = environment.var("COPILOT_CLI").is_some();
        match (
            facts.has_marker_key("transcript_path"),
            facts.has_marker_key("timestamp"),
        ) {
            (true, false) => None,
            (false, true) if facts.is_before_tool() => Some(CompatibleHost::Copilot),
            _ if is_under_copilot => Some(CompatibleHost::Copilot),
            (false, false) if environment.var("CURSOR_VERSION").is_some() => {
                Some(CompatibleHost::Cursor)
            }
            _ => None,
        }
    }
}

impl PayloadFields {
    /// Copilot CLI and Cursor may spell an event with a small first letter.
    pub(super) fn is_event(&self, name: &str) -> bool {
        self.event
            .as_deref()
            .is_some_and(|event| event.eq_ignore_ascii_case(name))
    }

    fn is_before_tool(&self) -> bool {
        self.is_event("PreToolUse") || self.is_event("PermissionRequest")
    }
}
