//! The hosts for which Claude Code's hooks can be translated.

mod codex;
mod copilot;
mod gemini;

use super::table::Translation;
use crate::HostName;

pub(super) fn translation(host: HostName) -> Option<&'static Translation> {
    match host {
        HostName::Codex => Some(&codex::TRANSLATION),
        HostName::Gemini => Some(&gemini::TRANSLATION),
        HostName::Copilot => Some(&copilot::TRANSLATION),
        _ => None,
    }
}
