//! Copilot CLI's `events.jsonl`: what each row means for the turn, and the failures of hooks.
//!
//! One row stands for all the hooks of an event. It tells of the last that failed, and names only its file or plugin.

use std::path::{Path, PathBuf};

use hookwright_protocol::{EventKind, HostName};

use super::runtime::spelling::events_named;
use crate::hosts::SearchRoots;
use crate::hosts::transcript::{
    Activity, LazyValue, NO_MESSAGE, OccasionKind, RecordedRun, Reply, RowError, RowKind,
    RunOutcome, TranscriptFormat, TranscriptRow, UNNAMED,
};
use crate::model::{Hook, SourceKind};

const FILE_NAME: &str = "events.jsonl";
const EXIT_CODE_PREFIX: &str = "Error: Hook command failed with code ";

pub struct Transcripts;

impl TranscriptFormat for Transcripts {
    fn host(&self) -> HostName {
        HostName::Copilot
    }

    fn folders(&self, roots: &SearchRoots) -> Vec<PathBuf> {
        vec![super::folders::config_dir(roots).join("session-state")]
    }

    fn session_id<'a>(&self, file: &'a Path) -> Option<&'a str> {
        let folder = file.parent().filter(|_| file.ends_with(FILE_NAME))?;
        folder.file_name()?.to_str()
    }

    fn kind_and_time<'a>(&self, row: LazyValue<'a>) -> [LazyValue<'a>; 2] {
        row.fields(["type", "timestamp"])
    }

    fn parse_row(&self, kind: &str, row: LazyValue) -> Option<Result<TranscriptRow, RowError>> {
        if !kind.contains('.') && kind != "abort" {
            return None;
        }
        let [data, agent] = row.fields(["data", "agentId"]);
        let mut parsed = match kind {
            "hook.end" => end_of_hooks(data),
            _ => row_kind(kind, data).into(),
        };
        parsed.is_sidechain = agent.is_string();
        data.is_object().then_some(Ok(parsed))
    }

    fn records_hook_runs(&self) -> bool {
        true
    }

    fn is_recorded_event(&self, hook: &Hook, event: &str) -> bool {
        recorded_name(&hook.event) == Some(event)
    }

    fn matches_recorded_name(&self, hook: &Hook, name: &str, _: &[&str]) -> bool {
        let source = &hook.file.hook_source;
        let is_settings_file = || {
            let file = hook.document().path.file_name().unwrap_or_default();
            file.to_string_lossy().starts_with("settings.")
        };
        match (name, &source.plugin) {
            (UNNAMED, _) => true,
            (_, Some(plugin)) => plugin.id == name || plugin.id.split('@').next() == Some(name),
            ("global settings", _) => source.kind == SourceKind::User && is_settings_file(),
            ("repo settings", _) => source.kind != SourceKind::User && is_settings_file(),
            _ => hook.document().path.ends_with(name),
        }
    }

    fn working_dir(&self, row: LazyValue) -> Option<PathBuf> {
        let folder = row.get("data").get("context").get("cwd").text()?;
        Some(folder.as_ref().into())
    }

    fn activity(&self, _: &RowKind, row: LazyValue) -> Vec<Activity> {
        let [kind, data] = row.fields(["type", "data"]);
        let [id, tool, success, event] =
            data.fields(["toolCallId", "toolName", "success", "hookType"]);
        let id = id.plain_str().to_owned();
        Vec::from_iter(match kind.plain_str() {
            "tool.execution_start" => Some(Activity::CallStarted {
                id,
                tool: tool.plain_str().into(),
            }),
            "tool.execution_complete" if success.is_true() => Some(Activity::CallSucceeded { id }),
            "hook.end" if success.is_true() => {
                recorded_name(event.plain_str()).map(Activity::HooksPassed)
            }
            _ => None,
        })
    }

    /// An event is recorded even where no hook's matcher has matched, so a tool's hooks go by its calls.
    fn occasion_of(&self, event: &str) -> Option<OccasionKind> {
        let event = *events_named(event).first()?;
        let is_of_call =
            event.can_block && matches!(event.kind, EventKind::BeforeTool | EventKind::AfterTool);
        Some(if is_of_call {
            OccasionKind::ToolCall
        } else {
            OccasionKind::Event(event.name)
        })
    }
}

/// The records have each event in camelCase.
fn recorded_name(event: &str) -> Option<&'static str> {
    events_named(event).first().map(|event| event.name)
}

fn row_kind(kind: &str, data: LazyValue) -> RowKind {
    match kind {
        // The reason of a hook that keeps the turn going is queued as if the user had typed it.
        "user.message" if data.get("delivery").plain_str() == "queued" => RowKind::Other,
        "user.message" => RowKind::Prompt,
        "assistant.message" => {
            let [id, text, calls, thinking] =
                data.fields(["messageId", "content", "toolRequests", "reasoningOpaque"]);
            RowKind::Reply(Reply {
                id: id.text().map(Into::into),
                text: text.text().unwrap_or_default().into(),
                has_call: calls.items().next().is_some(),
                has_other_content: thinking.is_string(),
                stop_reason: None,
            })
        }
        "tool.execution_complete" => RowKind::ToolResult,
        "abort" => RowKind::Interrupt,
        "session.error" => RowKind::ApiError,
        "session.shutdown" => RowKind::TurnEnded,
        _ => RowKind::Other,
    }
}

fn end_of_hooks(data: LazyValue) -> TranscriptRow {
    let [event, error, output] = data.fields(["hookType", "error", "output"]);
    let event = event.plain_str();
    let mut row = TranscriptRow::default();
    row.hooks.extend(failure(event, error));
    if event == "agentStop" && output.get("decision").plain_str() == "block" {
        row.kind = RowKind::StopBlocked;
        row.hooks.push(RecordedRun {
            event: event.into(),
            name: UNNAMED.into(),
            outcome: RunOutcome::Blocked,
            ..RecordedRun::default()
        });
    }
    row
}

fn failure(event: &str, error: LazyValue) -> Option<RecordedRun> {
    let [message, source] = error.fields(["message", "source"]);
    let message = message.text()?;
    let mut run = RecordedRun {
        event: event.into(),
        name: source.text().map_or(UNNAMED.into(), Into::into),
        outcome: RunOutcome::Failed,
        message: message.trim().into(),
        ..RecordedRun::default()
    };
    if message.starts_with("HookTimeoutError") {
        run.outcome = RunOutcome::TimedOut;
    } else if let Some(rest) = message.strip_prefix(EXIT_CODE_PREFIX) {
        let (code, stderr) = rest.split_once("\nStderr: ").unwrap_or((rest, ""));
        run.exit_code = code.trim().parse().ok();
        run.message = match stderr.trim() {
            "" => format!("exit code {}, {NO_MESSAGE}", code.trim()),
            stderr => stderr.into(),
        };
    }
    Some(run)
}
