//! The stop guard: keeps a turn going when its tool call came out as text, or when it held nothing.

mod log;
mod retries;
mod samples;
mod settings;
mod transcript;
mod turn;

use std::io;
use std::path::Path;

use hookwright_core::hosts::stop_guard;
use hookwright_core::hosts::transcript::ReverseRows;
use hookwright_protocol::payload::{FinalMessage, HookPayload};
use serde_json::Value;

use self::log::StopAction;
use self::retries::RetryCounter;
use self::transcript::LiveTranscript;
use self::turn::{DeadTurn, TurnEnding};
use crate::leak::{self, Leak, StrayTokens};

pub use samples::samples;
pub use settings::{MAX_RETRIES, StopSettings};

/// Neither reason quotes the markup, which would prompt the model to write it again.
const LEAK_RETRY_PROMPT: &str = "hookwright: your last message ended with a tool call written out as text, so nothing ran. \
    Make that call now as a real tool call. Build it afresh, and do not repeat the text. If you meant no call, \
    say so in one sentence and stop.";
const EMPTY_TURN_RETRY_PROMPT: &str = "hookwright: your last turn was empty, with no text and no tool call. Go on with the \
    task. If it is finished, or you cannot go on, say so in one sentence.";

/// The answer that blocks the stop, if the turn was dead and may be retried.
pub fn answer(payload: &HookPayload, settings: &StopSettings) -> Option<Value> {
    if settings.is_disabled || !payload.ends_turn() {
        settings.log_debug("allow: the guard is switched off, or this is not the end of a turn");
        return None;
    }
    let transcript = LiveTranscript::from_payload(payload);
    let retries = RetryCounter::for_agent(payload, &settings.environment);
    let dead_turn = match detect_dead_turn(payload, transcript.as_ref(), &settings.tokens) {
        Some(dead_turn) if dead_turn != DeadTurn::Empty || settings.rescues_empty_turns => {
            dead_turn
        }
        _ => {
            settings.log_debug("allow: nothing to rescue");
            retries.reset();
            return None;
        }
    };
    let action = if settings.only_observes {
        StopAction::Observe
    } else if retries.try_increment(payload, transcript.as_ref(), settings) {
        StopAction::Block
    } else {
        StopAction::GiveUp
    };
    settings.log_debug(&format!("{}: {}", action.as_str(), dead_turn.signature()));
    log::append(&dead_turn, action, payload, settings);
    let reason = if dead_turn == DeadTurn::Empty {
        EMPTY_TURN_RETRY_PROMPT
    } else {
        LEAK_RETRY_PROMPT
    };
    (action == StopAction::Block).then(|| payload.block_answer(reason))
}

/// The payload comes first: in Claude Code's terminal UI the transcript still ends with the previous turn.
fn detect_dead_turn(
    payload: &HookPayload,
    transcript: Option<&LiveTranscript>,
    tokens: &StrayTokens,
) -> Option<DeadTurn> {
    let in_text = |text| leak::find(text, tokens).map(DeadTurn::Leak);
    match payload.final_message() {
        FinalMessage::Message(text) => in_text(text),
        FinalMessage::Absent => {
            let read =
                |transcript: &LiveTranscript| turn::last_turn(&mut transcript.rows_newest_first(0));
            let is_alive = |turn: &TurnEnding| {
                matches!(turn, TurnEnding::Replied(_) | TurnEnding::Aborted)
                    && turn.as_dead_turn(tokens).is_none()
            };
            transcript?
                .read_when_stable(read, is_alive)?
                .as_dead_turn(tokens)
        }
        // The text may end with a leak that was dealt with, and only the transcript shows that nothing followed it.
        FinalMessage::AllSincePrompt(text) => {
            let ending = match transcript {
                Some(transcript) => turn::last_turn(&mut transcript.rows_newest_first(0)),
                None => TurnEnding::Unknown,
            };
            match ending {
                TurnEnding::Unknown => in_text(text),
                TurnEnding::Replied(reply) if !text.trim_end().ends_with(reply.text.trim()) => {
                    in_text(text)
                }
                ending => ending.as_dead_turn(tokens),
            }
        }
    }
}

/// The leak in a transcript's last message, whatever follows that message.
pub fn find_leak_in_transcript(file: &Path, tokens: &StrayTokens) -> io::Result<Option<Leak>> {
    let mut rows = ReverseRows::open(file, stop_guard::HOST, 0)?.map(|row| row.map(|row| row.kind));
    Ok(turn::last_reply(&mut rows).and_then(|reply| leak::find(&reply.text, tokens)))
}
