//! How the last turn ended, told from a transcript's rows, last first.

use hookwright_core::hosts::transcript::{LostRow, Reply, RetryReason, RowKind};

use crate::leak::{self, Leak, StrayTokens};

/// A transcript's rows, last first.
pub(super) trait Rows: Iterator<Item = Result<RowKind, LostRow>> {}
impl<T: Iterator<Item = Result<RowKind, LostRow>>> Rows for T {}

/// Why a turn got nothing done.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum DeadTurn {
    Leak(Leak),
    Empty,
}

impl DeadTurn {
    pub(super) fn signature(&self) -> &'static str {
        match self {
            DeadTurn::Leak(leak) => leak.signature(),
            DeadTurn::Empty => "empty-end_turn",
        }
    }
}

#[derive(Debug)]
pub(super) enum TurnEnding {
    Replied(Reply),
    /// The model was asked, and its response left no row.
    EmptyResponse,
    /// An interrupt or an API error.
    Aborted,
    /// No response is recorded. The transcript may lag, and a tool such as StructuredOutput ends a turn by itself.
    Unanswered,
    Unknown,
}

impl TurnEnding {
    pub(super) fn as_dead_turn(&self, tokens: &StrayTokens) -> Option<DeadTurn> {
        match self {
            TurnEnding::EmptyResponse => Some(DeadTurn::Empty),
            TurnEnding::Replied(reply) if reply.is_empty() => Some(DeadTurn::Empty),
            TurnEnding::Replied(reply) if !reply.has_call => {
                leak::find(&reply.text, tokens).map(DeadTurn::Leak)
            }
            _ => None,
        }
    }
}

pub(super) fn last_turn(rows: &mut impl Rows) -> TurnEnding {
    let mut has_responded = false;
    let mut has_stopped = false;
    while let Some(row) = rows.next() {
        return match row {
            Err(LostRow) => TurnEnding::Unknown,
            // The stop hooks have already run for that reply, so the turn that ends now is a later one.
            Ok(RowKind::Reply(_)) if has_stopped => TurnEnding::Unanswered,
            Ok(RowKind::Reply(reply)) => {
                TurnEnding::Replied(merge_earlier_rows(reply, rows, has_responded))
            }
            Ok(RowKind::Interrupt | RowKind::ApiError) => TurnEnding::Aborted,
            Ok(RowKind::Prompt | RowKind::ToolResult) if has_responded => TurnEnding::EmptyResponse,
            // Claude Code 2.1.358 retries a first empty response itself, except after a hook's block.
            Ok(RowKind::StopBlocked) => TurnEnding::EmptyResponse,
            Ok(RowKind::HostRetry(RetryReason::Empty)) if !has_stopped => TurnEnding::EmptyResponse,
            Ok(RowKind::Prompt | RowKind::ToolResult | RowKind::HostRetry(_)) => {
                TurnEnding::Unanswered
            }
            Ok(other) => {
                has_responded |= other == RowKind::ResponseEnded;
                has_stopped |= matches!(other, RowKind::StopHooksRan | RowKind::TurnEnded);
                continue;
            }
        };
    }
    TurnEnding::Unknown
}

pub(super) fn last_reply(rows: &mut impl Rows) -> Option<Reply> {
    let reply = rows.find_map(|row| {
        if let Ok(RowKind::Reply(reply)) = row {
            Some(reply)
        } else {
            None
        }
    })?;
    Some(merge_earlier_rows(reply, rows, false))
}

/// `reply` with the earlier rows of its message. Where the host marks each response's end, rows have no id.
fn merge_earlier_rows(mut reply: Reply, rows: &mut impl Rows, ends_are_marked: bool) -> Reply {
    if reply.id.is_none() && !ends_are_marked {
        return reply;
    }
    for row in rows.flatten() {
        match row {
            RowKind::Reply(mut earlier) if ends_are_marked || earlier.is_same_message(&reply) => {
                earlier.merge(reply);
                reply = earlier;
            }
            RowKind::ToolResult if !ends_are_marked => {}
            RowKind::Other | RowKind::Unknown => {}
            _ => break,
        }
    }
    reply
}
