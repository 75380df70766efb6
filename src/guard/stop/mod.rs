//! The stop guard: keeps a turn going when its tool call came out as text, or when it held nothing.

mod log;
mod retries;
mod samples;
mod settings;
mod transcript;
mod turn;

use std::io;
use std::path::Path;

use hookwright_run::entry::HostName;
pub use samples::samples;
use serde_json::Value;
pub use settings::{MOST_RETRIES, Settings};

use crate::host::received::{LastWords, Received};
use crate::host::transcript::Tail;
use crate::leak::{self, Leak, Tokens};
use log::Action;
use retries::Retries;
use transcript::Transcript;
use turn::{Death, Turn};

/// Neither reason quotes the markup, which would prompt the model to write it again.
const AFTER_LEAK: &str = "hookwright: your last message ended with a tool call written out as text, so nothing ran. \
    Make that call now as a real tool call. Build it afresh, and do not repeat the text. If you meant no call, \
    say so in one sentence and stop.";
const AFTER_EMPTY_TURN: &str = "hookwright: your last turn was empty, with no text and no tool call. Go on with the \
    task. If it is finished, or you cannot go on, say so in one sentence.";

/// The block for a turn that died and may be tried again.
pub fn answer(received: &Received, settings: &Settings) -> Option<Value> {
    if settings.is_disabled || !received.ends_turn() {
        settings.explain("allow: the guard is switched off, or this is not the end of a turn");
        return None;
    }
    let transcript = Transcript::of(received);
    let retries = Retries::of(received, &settings.environment);
    let death = judge(received, transcript.as_ref(), &settings.tokens);
    let Some(death) = death.filter(|death| *death != Death::Empty || settings.rescues_empty_turns)
    else {
        settings.explain("allow: nothing to rescue");
        retries.forget();
        return None;
    };
    let action = if settings.only_observes {
        Action::Observe
    } else if retries.claim(received, transcript.as_ref(), settings) {
        Action::Block
    } else {
        Action::GiveUp
    };
    settings.explain(&format!("{}: {}", action.as_str(), death.signature()));
    log::append(&death, action, received, settings);
    let reason = if death == Death::Empty {
        AFTER_EMPTY_TURN
    } else {
        AFTER_LEAK
    };
    (action == Action::Block).then(|| received.block(reason))
}

/// The payload comes first: in Claude Code's terminal UI the transcript still ends with the previous turn.
fn judge(received: &Received, transcript: Option<&Transcript>, tokens: &Tokens) -> Option<Death> {
    let in_text = |text| leak::find(text, tokens).map(Death::Leak);
    match received.last_words() {
        LastWords::Message(text) => in_text(text),
        LastWords::Absent => {
            let read = |transcript: &Transcript| turn::last(&mut transcript.entries(0));
            let is_alive = |turn: &Turn| {
                matches!(turn, Turn::Replied(_) | Turn::BrokenOff) && turn.death(tokens).is_none()
            };
            transcript?.settled(read, is_alive)?.death(tokens)
        }
        // The text may end with a leak that was dealt with, and only the transcript shows that nothing followed it.
        LastWords::AllSincePrompt(text) => {
            match transcript.map_or(Turn::Unknown, |transcript| {
                turn::last(&mut transcript.entries(0))
            }) {
                Turn::Unknown => in_text(text),
                Turn::Replied(reply) if !text.trim_end().ends_with(reply.text.trim()) => {
                    in_text(text)
                }
                turn => turn.death(tokens),
            }
        }
    }
}

/// The leak in a transcript's last message, whatever follows that message.
pub fn scan(file: &Path, tokens: &Tokens) -> io::Result<Option<Leak>> {
    let mut entries = Tail::open(file, HostName::Claude, 0)?.map(|row| row.map(|row| row.entry));
    Ok(turn::last_reply(&mut entries).and_then(|reply| leak::find(&reply.text, tokens)))
}
