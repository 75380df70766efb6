//! How the last turn ended, told from a transcript's entries, last first.

use crate::host::transcript::{Entry, Lost, Reply, Retry};
use crate::leak::{self, Leak, Tokens};

pub(super) trait Entries: Iterator<Item = Result<Entry, Lost>> {}
impl<T: Iterator<Item = Result<Entry, Lost>>> Entries for T {}

/// Why a turn got nothing done.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Death {
    Leak(Leak),
    Empty,
}

impl Death {
    pub(super) fn signature(&self) -> &'static str {
        match self {
            Death::Leak(leak) => leak.signature(),
            Death::Empty => "empty-end_turn",
        }
    }
}

#[derive(Debug)]
pub(super) enum Turn {
    Replied(Reply),
    /// The model was asked, and its response left no row.
    Silent,
    /// An interrupt or an API error.
    BrokenOff,
    /// No response is recorded. The transcript may lag, and a tool such as StructuredOutput ends a turn by itself.
    Unanswered,
    Unknown,
}

impl Turn {
    pub(super) fn death(&self, tokens: &Tokens) -> Option<Death> {
        match self {
            Turn::Silent => Some(Death::Empty),
            Turn::Replied(reply) if reply.is_empty() => Some(Death::Empty),
            Turn::Replied(reply) if !reply.has_call => {
                leak::find(&reply.text, tokens).map(Death::Leak)
            }
            _ => None,
        }
    }
}

pub(super) fn last(entries: &mut impl Entries) -> Turn {
    let (mut has_responded, mut has_stopped) = (false, false);
    while let Some(entry) = entries.next() {
        return match entry {
            Err(Lost) => Turn::Unknown,
            // The hooks have had their say on that reply, so the turn that ends now is a later one.
            Ok(Entry::Reply(_)) if has_stopped => Turn::Unanswered,
            Ok(Entry::Reply(reply)) => Turn::Replied(whole(reply, entries, has_responded)),
            Ok(Entry::Interrupt | Entry::ApiError) => Turn::BrokenOff,
            Ok(Entry::Prompt | Entry::ToolResult) if has_responded => Turn::Silent,
            // Claude Code 2.1.358 retries a first empty response itself, except after a hook's block.
            Ok(Entry::StopBlocked) => Turn::Silent,
            Ok(Entry::HostRetry(Retry::Empty)) if !has_stopped => Turn::Silent,
            Ok(Entry::Prompt | Entry::ToolResult | Entry::HostRetry(_)) => Turn::Unanswered,
            Ok(other) => {
                has_responded |= other == Entry::Responded;
                has_stopped |= matches!(other, Entry::StopHooksRan | Entry::TurnEnded);
                continue;
            }
        };
    }
    Turn::Unknown
}

pub(super) fn last_reply(entries: &mut impl Entries) -> Option<Reply> {
    let reply = entries.find_map(|entry| {
        if let Ok(Entry::Reply(reply)) = entry {
            Some(reply)
        } else {
            None
        }
    })?;
    Some(whole(reply, entries, false))
}

/// `reply` with the earlier rows of its message. Where the host marks each response's end, rows have no id.
fn whole(mut reply: Reply, entries: &mut impl Entries, ends_are_marked: bool) -> Reply {
    if reply.id.is_none() && !ends_are_marked {
        return reply;
    }
    for entry in entries.flatten() {
        match entry {
            Entry::Reply(mut earlier) if ends_are_marked || earlier.is_same_message(&reply) => {
                earlier.merge(reply);
                reply = earlier;
            }
            Entry::ToolResult if !ends_are_marked => {}
            Entry::Other | Entry::Unknown => {}
            _ => break,
        }
    }
    reply
}
