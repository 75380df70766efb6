//! How a hook's run ended, and what its host takes that to mean.

use std::time::Duration;

use hookwright_protocol::{Event, EventKind};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Of several hooks' verdicts, the greatest holds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// No decision: the host goes on as it would have.
    #[default]
    Pass,
    Allow,
    Ask,
    Block,
}

impl Verdict {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Allow => "allow",
            Self::Ask => "ask",
            Self::Block => "block",
        }
    }
}

pub enum HookExit<'a> {
    NotStarted(&'a str),
    TimedOut(Duration),
    Exited {
        /// `None` when a signal ended it.
        code: Option<i32>,
        stdout: &'a [u8],
        stderr: &'a [u8],
        /// A background child still had one of its streams open when the host stopped waiting.
        is_held_open: bool,
    },
}

#[derive(Debug, Clone, Default)]
pub struct Answer {
    pub verdict: Verdict,
    /// The hook's own words for its verdict.
    pub reason: Option<String>,
    /// The hook ends the agent's turn, with `"continue": false`.
    pub ends_turn: bool,
    pub to_model: Vec<String>,
    pub to_user: Vec<String>,
    /// The input that the tool gets instead.
    pub updated_input: Option<Value>,
    /// Why the host counts the hook as failed.
    pub failure: Option<String>,
    /// Why the host does not take the output as its author meant it.
    pub bad_output: Option<String>,
    /// A background child that holds a stream changed this answer.
    pub is_affected_by_child: bool,
    /// Where hooks run in turn, those after this one do not run.
    pub skips_later_hooks: bool,
    /// Its verdict holds in place of those before it, even if theirs is greater.
    pub overrules_earlier_hooks: bool,
    /// What the hooks before it told the model is lost.
    pub replaces_earlier_context: bool,
}

/// What is left of each answer once the later ones have had their say.
pub fn combine<'a>(answers: impl IntoIterator<Item = &'a Answer>) -> Vec<Answer> {
    let mut combined: Vec<Answer> = Vec::new();
    for later in answers {
        for earlier in &mut combined {
            if later.overrules_earlier_hooks && earlier.verdict != Verdict::Pass {
                *earlier = Answer::default();
            }
            if later.replaces_earlier_context {
                earlier.to_model.clear();
            }
        }
        combined.push(later.clone());
    }
    combined
}

impl Answer {
    pub(in crate::hosts) fn failed(why: impl Into<String>) -> Self {
        Self {
            failure: Some(why.into()),
            ..Self::default()
        }
    }

    /// A failure that the output itself causes.
    pub(in crate::hosts) fn invalid_output(why: impl ToString) -> Self {
        let why = why.to_string();
        Self {
            bad_output: Some(why.clone()),
            ..Self::failed(why)
        }
    }

    pub(in crate::hosts) fn timed_out(limit: Duration) -> Self {
        Self::failed(format!("it did not end within {limit:?}"))
    }

    pub(in crate::hosts) fn exited(code: Option<i32>) -> Self {
        Self::failed(code.map_or("a signal ended it".into(), |code| {
            format!("it exited with code {code}")
        }))
    }

    /// Blocks, and tells whoever the event's blocks are addressed to. `fallback` stands in for a missing reason.
    pub(in crate::hosts) fn block(&mut self, event: &Event, reason: Option<&str>, fallback: &str) {
        self.verdict = Verdict::Block;
        self.reason = reason
            .map(str::trim)
            .filter(|reason| !reason.is_empty())
            .map(String::from);
        let text = self.reason.clone().unwrap_or_else(|| fallback.into());
        if !matches!(
            event.kind,
            EventKind::SessionStart | EventKind::Prompt | EventKind::Other
        ) {
            self.to_model.push(text.clone());
        }
        self.to_user.push(text);
    }

    pub(in crate::hosts) fn tell_model(&mut self, text: Option<&str>) {
        self.to_model.extend(
            text.map(str::trim)
                .filter(|text| !text.is_empty())
                .map(String::from),
        );
    }

    pub(in crate::hosts) fn tell_user(&mut self, text: Option<&str>) {
        self.to_user.extend(
            text.map(str::trim)
                .filter(|text| !text.is_empty())
                .map(String::from),
        );
    }
}
