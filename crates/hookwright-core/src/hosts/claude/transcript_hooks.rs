//! The records of hook runs in Claude Code's transcripts. A silent success leaves none, except on Stop.

use std::collections::BTreeSet;

use crate::hosts::transcript::{LazyValue, RecordedRun, RowKind, RunOutcome, TranscriptRow};
use crate::model::Hook;

/// How the host opens the message of a failed hook.
const FAILURE_LEADS: [&str; 3] = [
    "Failed with non-blocking status code: ",
    "Failed to run: ",
    "Error occurred while executing hook command: ",
];
const ROOT: &str = "$CLAUDE_PLUGIN_ROOT";
const VERDICT_KEYS: [&str; 4] = [
    "\"decision\"",
    "\"hookSpecificOutput\"",
    "\"continue\"",
    "\"systemMessage\"",
];

/// A record has the hook's `statusMessage` if there is one, else its command, and for a background hook nothing.
/// After exit 2 it names the plugin, and has the command with its folder pasted in, perhaps an older version's.
pub(super) fn is_named(hook: &Hook, name: &str, plugins: &BTreeSet<String>) -> bool {
    if name.is_empty() {
        return hook.is_async();
    }
    // The commonest text repair adds quotes, and the hook is still the same one.
    let plain = |text: &str| {
        text.replace(['"', '\''], "")
            .replace("${CLAUDE_PLUGIN_ROOT}", ROOT)
    };
    if plugins.is_empty() {
        return hook.entry.get_str("statusMessage") == Some(name)
            || plain(&hook.summary()) == plain(name);
    }
    hook.plugin()
        .is_some_and(|plugin| plugins.contains(&plugin.id))
        && fits(&plain(&hook.summary()), &plain(name))
}

/// Whether `name` is `command`, as it is or with some folder for the plugin's root.
fn fits(command: &str, name: &str) -> bool {
    let (Some(start), roots) = (command.find(ROOT), command.matches(ROOT).count()) else {
        return command == name;
    };
    let length = (name.len() + roots * ROOT.len()).saturating_sub(command.len()) / roots;
    name.get(start..start + length)
        .is_some_and(|folder| command.replace(ROOT, folder) == name)
}

pub(super) fn attachment(row: LazyValue) -> TranscriptRow {
    let [record, is_sidechain] = row.fields(["attachment", "isSidechain"]);
    let [kind, event] = record.fields(["type", "hookEvent"]);
    let kind = kind.plain_str();
    let event = event.plain_str();
    let entry = match (kind, event) {
        ("hook_blocking_error" | "hook_additional_context", "Stop" | "SubagentStop") => {
            RowKind::StopBlocked
        }
        ("hook_stopped_continuation", _) => RowKind::Interrupt,
        _ => RowKind::Other,
    };
    let run = if event.is_empty() {
        None
    } else {
        recorded_run(kind, event, record)
    };
    TranscriptRow {
        is_sidechain: is_sidechain.is_true(),
        hooks: run.into_iter().collect(),
        ..entry.into()
    }
}

fn recorded_run(kind: &str, event: &str, record: LazyValue) -> Option<RecordedRun> {
    let [
        command,
        code,
        duration,
        stderr,
        stdout,
        plain,
        timed_out,
        block,
    ] = record.fields([
        "command",
        "exitCode",
        "durationMs",
        "stderr",
        "stdout",
        "content",
        "timedOut",
        "blockingError",
    ]);
    let has_failed = code.number().is_some_and(|code| code != 0.0);
    let (outcome, message) = match kind {
        "hook_success" if holds_verdict(&text(plain)) => (
            RunOutcome::BadOutput,
            "its JSON was read as plain text, so its verdict was lost".into(),
        ),
        "hook_success" => launcher_notice(stdout).unwrap_or((RunOutcome::Succeeded, String::new())),
        "hook_non_blocking_error" if code.number() == Some(0.0) => {
            (RunOutcome::BadOutput, text(stderr))
        }
        "async_hook_response" if !has_failed => (RunOutcome::Succeeded, String::new()),
        "hook_non_blocking_error" | "async_hook_response" => {
            (RunOutcome::Failed, failure(stderr, code))
        }
        "hook_cancelled" if timed_out.is_true() => (RunOutcome::TimedOut, String::new()),
        "hook_blocking_error" => {
            let name = text(block.get("command"));
            let said = text(block.get("blockingError"));
            return Some(blocked(
                event,
                &name,
                said.strip_prefix(&format!("[{name}]: ")).unwrap_or(&said),
            ));
        }
        _ => return None,
    };
    let event = event.into();
    let name = text(command);
    let milliseconds = milliseconds(duration);
    Some(RecordedRun {
        event,
        name,
        plugin: None,
        outcome,
        milliseconds,
        message,
    })
}

/// Whether output that the host took for plain text begins or ends with a verdict, or is one in UTF-16.
fn holds_verdict(plain: &str) -> bool {
    let plain = plain.replace(['\0', '\u{fffd}'], "");
    let is_at_edge = plain.trim_start().starts_with('{') || plain.trim_end().ends_with('}');
    is_at_edge && VERDICT_KEYS.iter().any(|key| plain.contains(key))
}

/// The launcher answers for a failed hook with exit 0, and says so once in a session.
fn launcher_notice(stdout: LazyValue) -> Option<(RunOutcome, String)> {
    let stdout = stdout
        .text()
        .filter(|stdout| stdout.contains("hookwright: the hook "))?;
    let answer: serde_json::Value = serde_json::from_str(&stdout).ok()?;
    Some((
        RunOutcome::Failed,
        answer["systemMessage"]
            .as_str()?
            .strip_prefix("hookwright: ")?
            .to_owned(),
    ))
}

fn failure(stderr: LazyValue, code: LazyValue) -> String {
    let stderr = text(stderr);
    let said = FAILURE_LEADS.iter().fold(stderr.as_str(), |said, lead| {
        said.strip_prefix(lead).unwrap_or(said)
    });
    match (said.trim(), code.number()) {
        ("" | "No stderr output", Some(code)) => format!("exit code {code}, with no message"),
        (said, _) => said.to_owned(),
    }
}

/// A tool call that a hook stopped with exit 2. A deny in JSON does not say which hook gave it.
pub(super) fn denial(permission: LazyValue, result: LazyValue) -> Option<RecordedRun> {
    let is_by_hook =
        permission.get("source").plain_str() == "hook" || result.starts_with("PreToolUse:");
    let said = is_by_hook.then(|| text(result))?;
    block("PreToolUse", said.split_once(" hook error: ")?.1)
}

/// The same for the end of a turn. A block in JSON has an attachment instead.
pub(super) fn stop_feedback(feedback: LazyValue, is_sidechain: bool) -> Option<RecordedRun> {
    block(stop_event(is_sidechain), text(feedback).split_once('\n')?.1)
}

/// The same for a prompt, which the notice goes on to quote.
pub(super) fn dropped_prompt(notice: LazyValue, content: LazyValue) -> Option<RecordedRun> {
    let said = (notice.get("kind").plain_str() == "blocked").then(|| text(content))?;
    block(
        notice.get("event").plain_str(),
        said.split_once('\n')?
            .1
            .split("\n\nOriginal prompt:")
            .next()?,
    )
}

/// Reads `[COMMAND]: STDERR`.
fn block(event: &str, said: &str) -> Option<RecordedRun> {
    let (name, message) = said.strip_prefix('[')?.split_once("]: ")?;
    Some(blocked(event, name, message))
}

fn blocked(event: &str, name: &str, said: &str) -> RecordedRun {
    let signed = said
        .trim_end()
        .strip_suffix(" plugin.")
        .and_then(|said| said.rsplit_once("This hook comes from the "));
    let (message, plugin) = signed.map_or((said, None), |(message, plugin)| {
        (message, Some(plugin.into()))
    });
    let event = event.into();
    let name = name.into();
    let message = message.into();
    RecordedRun {
        event,
        name,
        plugin,
        outcome: RunOutcome::Blocked,
        milliseconds: None,
        message,
    }
}

pub(super) fn stop_summary(infos: LazyValue, is_sidechain: bool) -> Vec<RecordedRun> {
    let run = |info: LazyValue| RecordedRun {
        event: stop_event(is_sidechain).into(),
        name: text(info.get("command")),
        milliseconds: milliseconds(info.get("durationMs")),
        ..RecordedRun::default()
    };
    infos.items().map(run).collect()
}

fn stop_event(is_sidechain: bool) -> &'static str {
    if is_sidechain { "SubagentStop" } else { "Stop" }
}

fn milliseconds(value: LazyValue) -> Option<u32> {
    value.number().map(|number| number.round() as u32)
}

fn text(value: LazyValue) -> String {
    value.text().unwrap_or_default().into()
}
