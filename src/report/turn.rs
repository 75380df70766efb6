//! Follows one agent's turns through a transcript: where they stall, and who gets them going again.

use std::sync::LazyLock;

use super::incident::{Fate, Incident, Kind, Position};
use crate::host::transcript::{Entry, MAX_LINE_BYTES, Reply, Retry};
use crate::leak::{self, Tokens};

static TOKENS: LazyLock<Tokens> = LazyLock::new(Tokens::default);

#[derive(Default)]
pub(super) struct Turns {
    /// The latest message, which the next rows may add to.
    message: Option<(Position, Reply)>,
    answer: Answer,
    stall: Stall,
    incidents: Vec<Incident>,
}

/// What has come of the latest request to the model. An empty response can leave no row at all.
#[derive(Default, Clone, Copy, PartialEq, Eq)]
enum Answer {
    /// Nothing yet, which proves nothing: a tool or a slash command can end a turn.
    #[default]
    Awaited,
    /// The model was certainly asked, so the response was empty unless a reply follows.
    Owed(Position),
    Given,
}

/// Failures in a row, with no work between them.
#[derive(Default)]
struct Stall {
    incidents: Vec<Incident>,
    /// The fate if the next reply is sound.
    rescue: Option<Fate>,
    /// Whether the latest failure lets the turn end, so that Stop hooks run.
    reaches_stop: bool,
}

impl Turns {
    pub fn follow(&mut self, entry: Entry, at: Position) {
        match entry {
            Entry::Reply(reply) => self.add_reply(reply, at),
            Entry::ToolResult => self.add_tool_result(),
            Entry::Responded if self.answer == Answer::Awaited => self.answer = Answer::Owed(at),
            Entry::HostRetry(why) => self.host_retries(why, at),
            Entry::StopBlocked => self.hook_retries(),
            Entry::StopHooksRan => self.reach_stop(),
            Entry::Prompt | Entry::TurnEnded => self.end_turn(),
            Entry::Interrupt => self.break_off(Fate::Interrupted),
            Entry::ApiError => {
                self.break_off(Fate::DiedBeforeStop);
                self.incidents.push(Incident::new(Kind::ApiError, at));
            }
            Entry::Responded | Entry::Other | Entry::Unknown => {}
        }
    }

    pub fn finish(mut self) -> Vec<Incident> {
        self.end_turn();
        self.incidents
    }

    fn add_reply(&mut self, reply: Reply, at: Position) {
        self.answer = Answer::Given;
        match &mut self.message {
            Some((_, message)) if continues(message, &reply) => message.merge(reply),
            _ => {
                self.judge_message();
                self.message = Some((at, reply));
            }
        }
    }

    /// The results of parallel calls lie between the rows of their message.
    fn add_tool_result(&mut self) {
        if !self
            .message
            .as_ref()
            .is_some_and(|(_, message)| message.id.is_some() && message.has_call)
        {
            self.judge_message();
            self.recover();
        }
        self.answer = Answer::Awaited;
    }

    fn judge_message(&mut self) {
        let Some((at, message)) = self.message.take() else {
            return;
        };
        let leak = leak::find(&message.text, &TOKENS);
        let has_worked = message.has_call || (leak.is_none() && message.has_text());
        if leak.is_some() || message.is_empty() {
            let kind = if leak.is_some() {
                Kind::Leak
            } else {
                Kind::Empty
            };
            let reaches_stop = message.stop_reason.as_deref() != Some("tool_use");
            self.fail(
                Incident {
                    leak,
                    stop_reason: message.stop_reason,
                    ..Incident::new(kind, at)
                },
                reaches_stop,
            );
        }
        if has_worked {
            self.recover();
        }
    }

    fn host_retries(&mut self, why: Retry, at: Position) {
        self.judge_message();
        match why {
            Retry::Malformed => {
                self.fail(Incident::new(Kind::MalformedRetry, at), false);
                self.answer = Answer::Awaited;
            }
            Retry::Empty => {
                if self.answer != Answer::Given {
                    self.fail(Incident::new(Kind::Empty, at), true);
                }
                self.incidents.push(Incident::new(Kind::EmptyRetry, at));
                self.answer = Answer::Owed(at);
            }
        }
        // A hook that asked before the host did is why the turn was still alive.
        if !self.stall.incidents.is_empty() {
            self.stall.rescue.get_or_insert(Fate::RescuedByHost);
        }
    }

    fn hook_retries(&mut self) {
        self.reach_stop();
        self.answer = Answer::Awaited;
        if !self.stall.incidents.is_empty() {
            self.stall.rescue = Some(Fate::RescuedByGuard);
        }
    }

    fn reach_stop(&mut self) {
        self.judge_message();
        if let Answer::Owed(at) = self.answer {
            self.fail(Incident::new(Kind::Empty, at), true);
            self.answer = Answer::Given;
        }
    }

    fn end_turn(&mut self) {
        self.reach_stop();
        self.answer = Answer::Awaited;
        self.settle(match self.stall {
            Stall {
                rescue: Some(Fate::RescuedByGuard),
                ..
            } => Fate::DiedAfterRetry,
            Stall {
                reaches_stop: true, ..
            } => Fate::DiedUnguarded,
            _ => Fate::DiedBeforeStop,
        });
    }

    fn break_off(&mut self, fate: Fate) {
        self.judge_message();
        self.answer = Answer::Given;
        self.settle(
            if fate.is_death() && self.stall.rescue == Some(Fate::RescuedByGuard) {
                Fate::DiedAfterRetry
            } else {
                fate
            },
        );
    }

    fn fail(&mut self, incident: Incident, reaches_stop: bool) {
        self.stall.incidents.push(incident);
        self.stall.reaches_stop = reaches_stop;
    }

    fn recover(&mut self) {
        self.settle(self.stall.rescue.unwrap_or(Fate::WentOn));
    }

    fn settle(&mut self, fate: Fate) {
        let mut failures = std::mem::take(&mut self.stall).incidents;
        if let Some(last) = failures.last_mut() {
            last.ends_stall = true;
        }
        self.incidents
            .extend(failures.into_iter().map(|failure| Incident {
                fate: Some(fate),
                ..failure
            }));
    }
}

/// Codex gives the items of one response no common id. Its reasoning and its calls belong to the text beside them.
fn continues(message: &Reply, next: &Reply) -> bool {
    let is_item = |reply: &Reply| reply.id.is_none() && reply.stop_reason.is_none();
    let is_wordless = |reply: &Reply| !reply.has_text() && !reply.is_empty();
    let is_one_response =
        is_item(message) && is_item(next) && (is_wordless(message) || is_wordless(next));
    (message.is_same_message(next) || is_one_response) && message.text.len() < MAX_LINE_BYTES
}
