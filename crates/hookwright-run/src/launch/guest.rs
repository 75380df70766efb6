//! The hosts that run Claude Code's hook files, and understand other answers than it does.

use super::scanner::Facts;
use crate::machine::Environment;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Guest {
    Copilot,
    Cursor,
}

impl Guest {
    /// `None` under Claude Code, Codex and Gemini CLI. The payload counts for more than a variable, which one host
    /// inherits when it is started from another's terminal.
    pub(super) fn calling(facts: &Facts, environment: &Environment) -> Option<Guest> {
        if facts.has("cursor_version") {
            return Some(Guest::Cursor);
        }
        if facts.has("sessionId") {
            return Some(Guest::Copilot);
        }
        if environment.var("GEMINI_SESSION_ID").is_some() && !facts.is_before_tool() {
            return None;
        }
        // Claude Code and Codex always name the transcript, and never give the time.
        let is_under_copilot = environment.var("COPILOT_CLI").is_some();
        match (facts.has("transcript_path"), facts.has("timestamp")) {
            (true, false) => None,
            (false, true) if facts.is_before_tool() => Some(Guest::Copilot),
            _ if is_under_copilot => Some(Guest::Copilot),
            (false, false) if environment.var("CURSOR_VERSION").is_some() => Some(Guest::Cursor),
            _ => None,
        }
    }
}

impl Facts {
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
