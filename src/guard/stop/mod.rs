//! The stop guard: keeps a turn going when its tool call came out as text, or when it held nothing.

mod log;
mod retries;
mod samples;
mod settings;
mod transcript;
mod turn;

use std::io;
use std::path::Path;

use hookwright_core::hosts::transcript::ReverseRows;
use hookwright_protocol::HostName;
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

/// The block for a turn that died and may be tried again.
pub fn answer(received: &HookPayload, settings: &StopSettings) -> Option<Value> {
    if settings.is_disabled || !received.ends_turn() {
        settings.log_debug("allow: the guard is switched off, or this is not the end of a turn");
        return None;
    }
    let transcript = LiveTranscript::from_payload(received);
    let retries = RetryCounter::for_agent(received, &settings.environment);
    let death = detect_dead_turn(received, transcript.as_ref(), &settings.tokens);
    let Some(death) =
        death.filter(|death| *death != DeadTurn::Empty || settings.rescues_empty_turns)
    else {
        settings.log_debug("allow: nothing to rescue");
        retries.reset();
        return None;
    };
    let action = if settings.only_observes {
        StopAction::Observe
    } else if retries.try_increment(received, transcript.as_ref(), settings) {
        StopAction::Block
    } else {
        StopAction::GiveUp
    };
    settings.log_debug(&format!("{}: {}", action.as_str(), death.signature()));
    log::append(&death, action, received, settings);
    let reason = if death == DeadTurn::Empty {
        EMPTY_TURN_RETRY_PROMPT
    } else {
        LEAK_RETRY_PROMPT
    };
    (action == StopAction::Block).then(|| received.block_answer(reason))
}

/// The payload comes first: in Claude Code's terminal UI the transcript still ends with the previous turn.
fn detect_dead_turn(
    received: &HookPayload,
    transcript: Option<&LiveTranscript>,
    tokens: &StrayTokens,
) -> Option<DeadTurn> {
    let in_text = |text| leak::find(text, tokens).map(DeadTurn::Leak);
    match received.final_message() {
        FinalMessage::Message(text) => in_text(text),
        FinalMessage::Absent => {
            let read = |transcript: &LiveTranscript| {
                turn::last_turn(&mut transcript.entries_newest_first(0))
            };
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
            match transcript.map_or(TurnEnding::Unknown, |transcript| {
                turn::last_turn(&mut transcript.entries_newest_first(0))
            }) {
                TurnEnding::Unknown => in_text(text),
                TurnEnding::Replied(reply) if !text.trim_end().ends_with(reply.text.trim()) => {
                    in_text(text)
                }
                turn => turn.as_dead_turn(tokens),
            }
        }
    }
}

/// The leak in a transcript's last message, whatever follows that message.
pub fn find_leak_in_transcript(file: &Path, tokens: &StrayTokens) -> io::Result<Option<Leak>> {
    let mut entries =
        ReverseRows::open(file, HostName::Claude, 0)?.map(|row| row.map(|row| row.kind));
    Ok(turn::last_reply(&mut entries).and_then(|reply| leak::find(&reply.text, tokens)))
}
