//! Follows one agent's turns through a transcript: where they stall, and who gets them going again.

use std::sync::LazyLock;

use hookwright_core::hosts::transcript::{MAX_LINE_BYTES, Reply, RetryReason, RowKind};

use super::incident::{Incident, IncidentKind, RowPosition, StallOutcome};
use crate::leak::{self, StrayTokens};

static TOKENS: LazyLock<StrayTokens> = LazyLock::new(StrayTokens::default);

#[derive(Default)]
pub(super) struct TurnTracker {
    /// The latest message, which the next rows may add to.
    message: Option<(RowPosition, Reply)>,
    response: ResponseState,
    stall: Stall,
    incidents: Vec<Incident>,
}

/// What has come of the latest request to the model. An empty response can leave no row at all.
#[derive(Default, Clone, Copy, PartialEq, Eq)]
enum ResponseState {
    /// Nothing yet, which proves nothing: a tool or a slash command can end a turn.
    #[default]
    Pending,
    /// The model was certainly asked, so the response was empty unless a reply follows.
    Requested(RowPosition),
    Received,
}

/// Failures in a row, with no work between them.
#[derive(Default)]
struct Stall {
    incidents: Vec<Incident>,
    /// The outcome if the next reply is sound.
    outcome_if_rescued: Option<StallOutcome>,
    /// Whether the latest failure lets the turn end, so that Stop hooks run.
    reaches_stop: bool,
}

impl Stall {
    fn was_retried_by_hook(&self) -> bool {
        self.outcome_if_rescued == Some(StallOutcome::RescuedByGuard)
    }
}

impl TurnTracker {
    pub fn add_row(&mut self, kind: RowKind, position: RowPosition) {
        match kind {
            RowKind::Reply(reply) => self.add_reply(reply, position),
            RowKind::ToolResult => self.add_tool_result(),
            RowKind::ResponseEnded if self.response == ResponseState::Pending => {
                self.response = ResponseState::Requested(position)
            }
            RowKind::HostRetry(reason) => self.on_host_retry(reason, position),
            RowKind::StopBlocked => self.on_stop_blocked(),
            RowKind::StopHooksRan => self.on_stop(),
            RowKind::Prompt | RowKind::TurnEnded => self.end_turn(),
            RowKind::Interrupt => self.abort_turn(StallOutcome::Interrupted),
            RowKind::ApiError => {
                self.abort_turn(StallOutcome::DiedBeforeStop);
                self.incidents
                    .push(Incident::new(IncidentKind::ApiError, position));
            }
            RowKind::ResponseEnded | RowKind::Other | RowKind::Unknown => {}
        }
    }

    pub fn finish(mut self) -> Vec<Incident> {
        self.end_turn();
        self.incidents
    }

    fn add_reply(&mut self, reply: Reply, position: RowPosition) {
        self.response = ResponseState::Received;
        match &mut self.message {
            Some((_, message)) if continues_message(message, &reply) => message.merge(reply),
            _ => {
                self.finish_message();
                self.message = Some((position, reply));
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
            self.finish_message();
            self.recover();
        }
        self.response = ResponseState::Pending;
    }

    fn finish_message(&mut self) {
        let Some((position, message)) = self.message.take() else {
            return;
        };
        let leak = leak::find(&message.text, &TOKENS);
        let has_worked = message.has_call || (leak.is_none() && message.has_text());
        if leak.is_some() || message.is_empty() {
            let kind = if leak.is_some() {
                IncidentKind::Leak
            } else {
                IncidentKind::EmptyTurn
            };
            let reaches_stop = !message.awaits_tool();
            self.add_to_stall(
                Incident {
                    leak,
                    stop_reason: message.stop_reason,
                    ..Incident::new(kind, position)
                },
                reaches_stop,
            );
        }
        if has_worked {
            self.recover();
        }
    }

    fn on_host_retry(&mut self, reason: RetryReason, position: RowPosition) {
        self.finish_message();
        match reason {
            RetryReason::Malformed => {
                self.add_to_stall(Incident::new(IncidentKind::MalformedRetry, position), false);
                self.response = ResponseState::Pending;
            }
            RetryReason::Empty => {
                if self.response != ResponseState::Received {
                    self.add_to_stall(Incident::new(IncidentKind::EmptyTurn, position), true);
                }
                self.incidents
                    .push(Incident::new(IncidentKind::EmptyRetry, position));
                self.response = ResponseState::Requested(position);
            }
        }
        // A hook that asked before the host did is why the turn was still alive.
        if !self.stall.incidents.is_empty() {
            self.stall
                .outcome_if_rescued
                .get_or_insert(StallOutcome::RescuedByHost);
        }
    }

    fn on_stop_blocked(&mut self) {
        self.on_stop();
        self.response = ResponseState::Pending;
        if !self.stall.incidents.is_empty() {
            self.stall.outcome_if_rescued = Some(StallOutcome::RescuedByGuard);
        }
    }

    fn on_stop(&mut self) {
        self.finish_message();
        if let ResponseState::Requested(position) = self.response {
            self.add_to_stall(Incident::new(IncidentKind::EmptyTurn, position), true);
            self.response = ResponseState::Received;
        }
    }

    fn end_turn(&mut self) {
        self.on_stop();
        self.response = ResponseState::Pending;
        let outcome = if self.stall.was_retried_by_hook() {
            StallOutcome::DiedAfterRetry
        } else if self.stall.reaches_stop {
            StallOutcome::DiedUnguarded
        } else {
            StallOutcome::DiedBeforeStop
        };
        self.end_stall(outcome);
    }

    fn abort_turn(&mut self, outcome: StallOutcome) {
        self.finish_message();
        self.response = ResponseState::Received;
        if outcome.is_death() && self.stall.was_retried_by_hook() {
            self.end_stall(StallOutcome::DiedAfterRetry);
        } else {
            self.end_stall(outcome);
        }
    }

    fn add_to_stall(&mut self, incident: Incident, reaches_stop: bool) {
        self.stall.incidents.push(incident);
        self.stall.reaches_stop = reaches_stop;
    }

    fn recover(&mut self) {
        self.end_stall(
            self.stall
                .outcome_if_rescued
                .unwrap_or(StallOutcome::ContinuedUnaided),
        );
    }

    fn end_stall(&mut self, outcome: StallOutcome) {
        let mut failures = std::mem::take(&mut self.stall).incidents;
        if let Some(last) = failures.last_mut() {
            last.ends_stall = true;
        }
        self.incidents
            .extend(failures.into_iter().map(|failure| Incident {
                outcome: Some(outcome),
                ..failure
            }));
    }
}

/// Codex gives the items of one response no common id. Its reasoning and its calls belong to the text beside them.
fn continues_message(message: &Reply, next: &Reply) -> bool {
    let is_item = |reply: &Reply| reply.id.is_none() && reply.stop_reason.is_none();
    let is_wordless = |reply: &Reply| !reply.has_text() && !reply.is_empty();
    let is_one_response =
        is_item(message) && is_item(next) && (is_wordless(message) || is_wordless(next));
    (message.is_same_message(next) || is_one_response) && message.text.len() < MAX_LINE_BYTES
}
