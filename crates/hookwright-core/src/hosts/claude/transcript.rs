//! Claude Code's transcripts: where they are, and what each row means for the turn.

use std::path::{Path, PathBuf};

use hookwright_protocol::HostName;

use super::{transcript_activity, transcript_hooks as hooks, transcript_names};
use crate::hosts::SearchRoots;
use crate::hosts::transcript::{
    Activity, EntryMatch, LazyValue, OccasionKind, Reply, RetryReason, RowError, RowKind,
    TranscriptFormat, TranscriptRow,
};
use crate::model::Hook;

/// What the host writes in the user's name. Older versions have the second wording for a malformed call.
const NOTICES: [(&str, RowKind); 6] = [
    (
        "The previous response failed to produce a valid tool call.",
        RowKind::HostRetry(RetryReason::Malformed),
    ),
    (
        "Your tool call was malformed and could not be parsed.",
        RowKind::HostRetry(RetryReason::Malformed),
    ),
    (
        "[Your previous response had no visible output.",
        RowKind::HostRetry(RetryReason::Empty),
    ),
    ("[Request interrupted by user", RowKind::Interrupt),
    ("Stop hook feedback:", RowKind::StopBlocked),
    ("SubagentStop hook feedback:", RowKind::StopBlocked),
];

#[rustfmt::skip]
const BOOKKEEPING: [&str; 23] = [
    "api-request", "api-request-blob", "api-request-route", "api-request-shape", "last-prompt", "atis-latch",
    "queue-operation", "tools-used", "cost-state", "progress", "file-history-snapshot", "summary", "ai-title",
    "custom-title", "agent-name", "agent-color", "agent-setting", "mode", "permission-mode", "pr-link", "tag",
    "worktree-state", "call-started",
];

pub struct Transcripts;

impl TranscriptFormat for Transcripts {
    fn host(&self) -> HostName {
        HostName::Claude
    }

    fn folders(&self, roots: &SearchRoots) -> Vec<PathBuf> {
        vec![super::folders::config_dir(roots).join("projects")]
    }

    /// `SESSION.jsonl`, or a file below `SESSION/subagents/`.
    fn session_id<'a>(&self, file: &'a Path) -> Option<&'a str> {
        let parent = file
            .ancestors()
            .find(|folder| folder.ends_with("subagents"))
            .and_then(Path::parent);
        parent.map_or(file.file_stem(), Path::file_name)?.to_str()
    }

    fn kind_and_time<'a>(&self, row: LazyValue<'a>) -> [LazyValue<'a>; 2] {
        row.fields(["type", "timestamp"])
    }

    fn parse_row(&self, kind: &str, row: LazyValue) -> Option<Result<TranscriptRow, RowError>> {
        Some(match kind {
            "assistant" => assistant(row),
            "user" => Ok(user(row)),
            "attachment" => Ok(hooks::attachment(row)),
            "system" => Ok(system(row)),
            _ => {
                return BOOKKEEPING
                    .contains(&kind)
                    .then(|| Ok(TranscriptRow::default()));
            }
        })
    }

    fn records_hook_runs(&self) -> bool {
        true
    }

    fn matches_recorded_name(&self, hook: &Hook, name: &str, plugins: &[&str]) -> bool {
        transcript_names::is_named(hook, name, plugins)
    }

    fn compare_with_entry(&self, hook: &Hook, name: &str) -> EntryMatch {
        transcript_names::compare_with_entry(hook, name)
    }

    fn working_dir(&self, row: LazyValue) -> Option<PathBuf> {
        Some(row.get("cwd").text()?.into_owned().into())
    }

    fn activity(&self, kind: &RowKind, row: LazyValue) -> Vec<Activity> {
        transcript_activity::activity(kind, row)
    }

    fn occasion_of(&self, event: &str) -> Option<OccasionKind> {
        transcript_activity::occasion_of(event)
    }

    fn new_session_subject(&self) -> &'static str {
        "startup"
    }

    fn is_filed_under(&self, transcript: &Path, start_dir: &Path) -> bool {
        transcript_activity::is_filed_under(transcript, start_dir)
    }
}

fn assistant(row: LazyValue) -> Result<TranscriptRow, RowError> {
    let [message, own_content, own_reason, is_error, is_sidechain] = row.fields([
        "message",
        "content",
        "stop_reason",
        "isApiErrorMessage",
        "isSidechain",
    ]);
    let [id, model, content, reason] = message.fields(["id", "model", "content", "stop_reason"]);
    let entry = if is_error.is_true() {
        RowKind::ApiError
    } else if model.plain_str() == "<synthetic>" {
        RowKind::Other
    } else if message.is_object() || own_content.is_string() || own_content.is_array() {
        let stop_reason = reason.text().or_else(|| own_reason.text()).map(Into::into);
        let reply = reply(if message.is_object() {
            content
        } else {
            own_content
        });
        RowKind::Reply(Reply {
            id: id.text().map(Into::into),
            stop_reason,
            ..reply
        })
    } else {
        return Err(RowError::Damaged);
    };
    Ok(TranscriptRow {
        is_sidechain: is_sidechain.is_true(),
        ..entry.into()
    })
}

fn reply(content: LazyValue) -> Reply {
    let mut reply = Reply::default();
    if content.is_array() {
        content
            .items()
            .for_each(|block| add_block(&mut reply, block));
    } else {
        add_block(&mut reply, content);
    }
    reply
}

fn add_block(reply: &mut Reply, block: LazyValue) {
    let [kind, text] = block.fields(["type", "text"]);
    match (
        kind.plain_str(),
        if kind.plain_str() == "text" {
            text
        } else {
            block
        }
        .text(),
    ) {
        (_, Some(text)) => reply.add_text(text.into()),
        ("tool_use" | "server_tool_use" | "mcp_tool_use", _) => reply.has_call = true,
        _ => reply.has_other_content = true,
    }
}

fn user(row: LazyValue) -> TranscriptRow {
    let [
        message,
        own_content,
        is_meta,
        is_summary,
        permission,
        is_sidechain,
    ] = row.fields([
        "message",
        "content",
        "isMeta",
        "isCompactSummary",
        "permissionDecision",
        "isSidechain",
    ]);
    let content = if message.is_object() {
        message.get("content")
    } else {
        own_content
    };
    let first = content.items().next().unwrap_or(content);
    let [kind, text, result] = first.fields(["type", "text", "content"]);
    let text = if first.is_string() { first } else { text };
    let (entry, run) = if kind.plain_str() == "tool_result" {
        (RowKind::ToolResult, hooks::denial(permission, result))
    } else if let Some((_, entry)) = NOTICES.iter().find(|(words, _)| text.starts_with(words)) {
        (entry.clone(), None)
    } else if is_meta.is_true() || is_summary.is_true() {
        (RowKind::Other, None)
    } else {
        (RowKind::Prompt, None)
    };
    let is_sidechain = is_sidechain.is_true();
    let run = if entry == RowKind::StopBlocked {
        hooks::stop_feedback(text, is_sidechain)
    } else {
        run
    };
    TranscriptRow {
        is_sidechain,
        hooks: run.into_iter().collect(),
        ..entry.into()
    }
}

fn system(row: LazyValue) -> TranscriptRow {
    let [kind, infos, notice, content, is_sidechain, occasion] = row.fields([
        "subtype",
        "hookInfos",
        "promptHookNotice",
        "content",
        "isSidechain",
        "toolUseID",
    ]);
    let is_sidechain = is_sidechain.is_true();
    let (entry, hooks) = match kind.plain_str() {
        "stop_hook_summary" => (
            RowKind::StopHooksRan,
            hooks::stop_summary(infos, occasion, is_sidechain),
        ),
        "informational" => (
            RowKind::Other,
            hooks::dropped_prompt(notice, content).into_iter().collect(),
        ),
        _ => (RowKind::Other, Vec::new()),
    };
    TranscriptRow {
        is_sidechain,
        hooks,
        ..entry.into()
    }
}
