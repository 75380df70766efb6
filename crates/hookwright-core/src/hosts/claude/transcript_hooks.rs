//! The records of hook runs in Claude Code's transcripts. A silent success leaves none, except on Stop.

use crate::hosts::transcript::{
    LazyValue, NO_MESSAGE, RecordedRun, RowKind, RunOutcome, TranscriptRow, UNNAMED,
};

/// How the host opens the message of a failed hook.
const FAILURE_LEADS: [&str; 3] = [
    "Failed with non-blocking status code: ",
    "Failed to run: ",
    "Error occurred while executing hook command: ",
];
const NO_STDERR: &str = "No stderr output";
/// The host words a failure as a block where the entry asks for that.
const FAILS_CLOSED: &str = "; blocking because onFailure is \"block\"";
/// No real event has more hooks.
const MAX_SUMMARY_RUNS: usize = 1000;
const VERDICT_KEYS: [&str; 4] = [
    "\"decision\"",
    "\"hookSpecificOutput\"",
    "\"continue\"",
    "\"systemMessage\"",
];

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
        let [name, occasion] = record.fields(["hookName", "toolUseID"]);
        recorded_run(kind, event, record).map(|run| RecordedRun {
            subject: subject(name.plain_str()),
            occasion_id: occasion.plain_str().into(),
            ..run
        })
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
    let mut run = RecordedRun {
        event: event.into(),
        name: text(command),
        milliseconds: milliseconds(duration),
        exit_code: code.number().map(|code| code as i32),
        ..RecordedRun::default()
    };
    let has_failed = run.exit_code.is_some_and(|code| code != 0);
    match kind {
        "hook_success" if holds_verdict(&text(plain)) => {
            run.outcome = RunOutcome::BadOutput;
            run.message = "its JSON was read as plain text, so its verdict was lost".into();
        }
        // A hook that answers in JSON has this type whatever its exit code.
        "hook_success" | "async_hook_response" if kind == "hook_success" || !has_failed => {
            run.message = text(stderr);
            run.output = words_for_people(&text(stdout));
        }
        // Claude Code 2.1.358 leaves no other record of a JSON answer at this event.
        "hook_system_message" if event == "UserPromptSubmit" => {
            run.name = UNNAMED.into();
            run.output = text(plain);
        }
        "hook_non_blocking_error" if run.exit_code == Some(0) => {
            run.outcome = RunOutcome::BadOutput;
            run.message = text(stderr);
        }
        "hook_non_blocking_error" | "async_hook_response" => {
            run.outcome = RunOutcome::Failed;
            run.message = failure(stderr, code);
            // Exit code 2 at an event that cannot be blocked is worded as a block is.
            if let Some(worded) =
                self::block(event, &run.message).filter(|_| run.exit_code == Some(2))
            {
                (run.name, run.plugin, run.message) = (worded.name, worded.plugin, worded.message);
            }
        }
        "hook_cancelled" if timed_out.is_true() => run.outcome = RunOutcome::TimedOut,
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
    }
    // The launcher answers for a failed hook with exit 0, and says so once in a session.
    if run.output.starts_with("hookwright: the hook ") {
        run.outcome = RunOutcome::Failed;
        run.message = std::mem::take(&mut run.output).replacen("hookwright: ", "", 1);
    }
    Some(run)
}

/// What follows the event in `PreToolUse:Bash`.
fn subject(hook_name: &str) -> String {
    let (_, subject) = hook_name.split_once(':').unwrap_or_default();
    subject.into()
}

/// The message for the user in a JSON answer, or all of any other output.
fn words_for_people(stdout: &str) -> String {
    if !stdout.trim_start().starts_with('{') {
        return stdout.into();
    }
    if !stdout.contains("\"systemMessage\"") {
        return String::new();
    }
    #[derive(serde::Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Answer {
        system_message: String,
    }
    serde_json::from_str::<Answer>(stdout).map_or(String::new(), |answer| answer.system_message)
}

/// Whether output that the host took for plain text begins or ends with a verdict, or is one in UTF-16.
fn holds_verdict(plain: &str) -> bool {
    let plain = plain.replace(['\0', '\u{fffd}'], "");
    let is_at_edge = plain.trim_start().starts_with('{') || plain.trim_end().ends_with('}');
    is_at_edge && VERDICT_KEYS.iter().any(|key| plain.contains(key))
}

fn failure(stderr: LazyValue, code: LazyValue) -> String {
    let stderr = text(stderr);
    let said = FAILURE_LEADS.iter().fold(stderr.as_str(), |said, lead| {
        said.strip_prefix(lead).unwrap_or(said)
    });
    match (said.trim(), code.number()) {
        ("" | NO_STDERR, Some(code)) => format!("exit code {code}, {NO_MESSAGE}"),
        (said, _) => said.to_owned(),
    }
}

/// A tool call that a hook stopped with exit 2. A deny in JSON does not say which hook gave it.
pub(super) fn denial(permission: LazyValue, result: LazyValue) -> Option<RecordedRun> {
    let is_by_hook =
        permission.get("source").plain_str() == "hook" || result.starts_with("PreToolUse:");
    let said = is_by_hook.then(|| text(result))?;
    let (hook_name, said) = said.split_once(" hook error: ")?;
    Some(RecordedRun {
        subject: subject(hook_name),
        ..block("PreToolUse", said)?
    })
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
    let (outcome, message) = match message.split_once(FAILS_CLOSED) {
        Some(("failed", stderr)) => match stderr.trim() {
            "" | NO_STDERR => (RunOutcome::Failed, format!("an error, {NO_MESSAGE}")),
            stderr => (RunOutcome::Failed, stderr.into()),
        },
        Some(("timed out", _)) => (RunOutcome::TimedOut, String::new()),
        _ => (RunOutcome::Blocked, message.into()),
    };
    RecordedRun {
        event: event.into(),
        name: name.into(),
        plugin,
        outcome,
        message,
        ..RecordedRun::default()
    }
}

pub(super) fn stop_summary(
    infos: LazyValue,
    occasion: LazyValue,
    is_sidechain: bool,
) -> Vec<RecordedRun> {
    let run = |info: LazyValue| RecordedRun {
        event: stop_event(is_sidechain).into(),
        name: text(info.get("command")),
        milliseconds: milliseconds(info.get("durationMs")),
        occasion_id: occasion.plain_str().into(),
        ..RecordedRun::default()
    };
    let named = infos.items().filter(|info| info.get("command").is_string());
    named.take(MAX_SUMMARY_RUNS).map(run).collect()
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
