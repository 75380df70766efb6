//! The records of hook runs in Claude Code's transcripts. A silent success leaves none, except on Stop.

use crate::document::Node;
use crate::hook::Hook;
use crate::host::transcript::{Entry, HookRun, Outcome, Row, Value};

/// How the host opens the message of a failed hook.
const FAILURE_LEADS: [&str; 3] = [
    "Failed with non-blocking status code: ",
    "Failed to run: ",
    "Error occurred while executing hook command: ",
];
const VERDICT_KEYS: [&str; 4] =
    ["\"decision\"", "\"hookSpecificOutput\"", "\"continue\"", "\"systemMessage\""];

/// The `statusMessage` if there is one, or else the entry's words, unexpanded. A background hook has no name.
pub(super) fn name_of(hook: &Hook) -> String {
    let handler = &hook.handler;
    if handler.get("async").and_then(Node::as_bool) == Some(true) {
        return String::new();
    }
    let written = handler.text("command").map(|command| {
        let args = handler.get("args").and_then(Node::as_strings).unwrap_or_default();
        [vec![command.to_owned()], args].concat().join(" ")
    });
    handler.text("statusMessage").map(str::to_owned).or(written).unwrap_or_else(|| hook.summary())
}

pub(super) fn attachment(row: Value) -> Row {
    let [record, is_sidechain] = row.fields(["attachment", "isSidechain"]);
    let [kind, event] = record.fields(["type", "hookEvent"]);
    let (kind, event) = (kind.name(), event.name());
    let entry = match (kind, event) {
        ("hook_blocking_error" | "hook_additional_context", "Stop" | "SubagentStop") => Entry::StopBlocked,
        ("hook_stopped_continuation", _) => Entry::Interrupt,
        _ => Entry::Other,
    };
    let run = if event.is_empty() { None } else { recorded_run(kind, event, record) };
    Row { is_sidechain: is_sidechain.is_true(), hooks: run.into_iter().collect(), ..entry.into() }
}

fn recorded_run(kind: &str, event: &str, record: Value) -> Option<HookRun> {
    let [mut command, code, duration, stderr, stdout, plain, timed_out, block] = record.fields([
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
        "hook_success" if holds_verdict(&text(plain)) => {
            (Outcome::BadOutput, "its JSON was read as plain text, so its verdict was lost".into())
        }
        "hook_success" => launcher_notice(stdout).unwrap_or((Outcome::Succeeded, String::new())),
        "hook_non_blocking_error" if code.number() == Some(0.0) => (Outcome::BadOutput, text(stderr)),
        "async_hook_response" if !has_failed => (Outcome::Succeeded, String::new()),
        "hook_non_blocking_error" | "async_hook_response" => (Outcome::Failed, failure(stderr, code)),
        "hook_cancelled" if timed_out.is_true() => (Outcome::TimedOut, String::new()),
        "hook_blocking_error" => {
            command = block.get("command");
            let said = text(block.get("blockingError"));
            (
                Outcome::Blocked,
                said.strip_prefix(&format!("[{}]: ", text(command))).unwrap_or(&said).to_owned(),
            )
        }
        _ => return None,
    };
    Some(HookRun {
        event: event.into(),
        name: text(command),
        outcome,
        milliseconds: milliseconds(duration),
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
fn launcher_notice(stdout: Value) -> Option<(Outcome, String)> {
    let stdout = stdout.text().filter(|stdout| stdout.contains("hookwright: the hook "))?;
    let answer: serde_json::Value = serde_json::from_str(&stdout).ok()?;
    Some((Outcome::Failed, answer["systemMessage"].as_str()?.strip_prefix("hookwright: ")?.to_owned()))
}

fn failure(stderr: Value, code: Value) -> String {
    let stderr = text(stderr);
    let said =
        FAILURE_LEADS.iter().fold(stderr.as_str(), |said, lead| said.strip_prefix(lead).unwrap_or(said));
    match (said.trim(), code.number()) {
        ("" | "No stderr output", Some(code)) => format!("exit code {code}, with no message"),
        (said, _) => said.to_owned(),
    }
}

/// A tool call that a hook stopped with exit 2. A deny in JSON does not say which hook gave it.
pub(super) fn denial(permission: Value, result: Value) -> Option<HookRun> {
    let is_by_hook = permission.get("source").name() == "hook" || result.starts_with("PreToolUse:");
    let said = is_by_hook.then(|| text(result))?;
    block("PreToolUse", said.split_once(" hook error: ")?.1)
}

/// The same for the end of a turn. A block in JSON has an attachment instead.
pub(super) fn stop_feedback(feedback: Value, is_sidechain: bool) -> Option<HookRun> {
    block(stop_event(is_sidechain), text(feedback).split_once('\n')?.1)
}

/// The same for a prompt, which the notice goes on to quote.
pub(super) fn dropped_prompt(notice: Value, content: Value) -> Option<HookRun> {
    let said = (notice.get("kind").name() == "blocked").then(|| text(content))?;
    block(notice.get("event").name(), said.split_once('\n')?.1.split("\n\nOriginal prompt:").next()?)
}

/// Reads `[COMMAND]: STDERR`.
fn block(event: &str, said: &str) -> Option<HookRun> {
    let (name, message) = said.strip_prefix('[')?.split_once("]: ")?;
    let (event, name, message) = (event.into(), name.into(), message.into());
    Some(HookRun { event, name, outcome: Outcome::Blocked, milliseconds: None, message })
}

pub(super) fn stop_summary(infos: Value, is_sidechain: bool) -> Vec<HookRun> {
    let run = |info: Value| HookRun {
        event: stop_event(is_sidechain).into(),
        name: text(info.get("command")),
        outcome: Outcome::Succeeded,
        milliseconds: milliseconds(info.get("durationMs")),
        message: String::new(),
    };
    infos.items().map(run).collect()
}

fn stop_event(is_sidechain: bool) -> &'static str {
    if is_sidechain { "SubagentStop" } else { "Stop" }
}

fn milliseconds(value: Value) -> Option<u32> {
    value.number().map(|number| number.round() as u32)
}

fn text(value: Value) -> String {
    value.text().unwrap_or_default().into()
}
