//! What happened in one run of a host.

use std::fmt;

use crate::support::{Output, Value, json_lines};

pub struct Session {
    /// The host's own exit code and streams.
    pub output: Output,
    /// The hooks that ended, in that order. Hooks of one event run in parallel, so do not rely on it.
    pub hooks: Vec<HookRun>,
    /// The host's events, as JSON.
    pub events: Vec<Value>,
    /// The bodies of the main conversation's requests.
    pub requests: Vec<Value>,
    /// Every request with its `queue`: `main`, a route's marker, or `side` for titles and summaries.
    pub model_log: Vec<Value>,
}

#[derive(Clone, Debug)]
pub struct HookRun {
    pub event: String,
    /// Codex gives none for a hook that blocked; its verdict is `record["status"]`.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    /// The host's whole record of the run.
    pub record: Value,
}

/// A tool call, as the model learnt of its end.
#[derive(Clone, Debug)]
pub struct ToolCall {
    /// What the model was told: the tool's output, or why it did not run.
    pub result: String,
    /// Whether the host said that a hook stopped the call.
    pub blocked: bool,
}

/// How each host words a block to the model.
const BLOCK_WORDINGS: [&str; 5] = [
    " hook error: ",
    "Denied by preToolUse hook",
    "denied by a PermissionRequest hook",
    " blocked by PreToolUse hook",
    "Tool execution blocked",
];

impl Session {
    pub(super) fn new(
        output: Output,
        events: Vec<Value>,
        hooks: Vec<HookRun>,
        model_log: &str,
    ) -> Self {
        let model_log = json_lines(model_log);
        let main = model_log.iter().filter(|line| line["queue"] == "main");
        let requests = main.map(|line| line["request"].clone()).collect();
        Self {
            output,
            hooks,
            events,
            requests,
            model_log,
        }
    }

    pub fn hooks_of(&self, event: &str) -> Vec<&HookRun> {
        self.hooks
            .iter()
            .filter(|hook| hook.event == event)
            .collect()
    }

    /// The one hook that ran on `event`.
    #[track_caller]
    pub fn hook(&self, event: &str) -> &HookRun {
        match self.hooks_of(event)[..] {
            [only] => only,
            _ => panic!("expected one {event} hook in {self:?}"),
        }
    }

    /// The exit codes of the hooks that ran on `event`, in ascending order.
    pub fn codes(&self, event: &str) -> Vec<i32> {
        let mut codes: Vec<_> = self
            .hooks_of(event)
            .iter()
            .filter_map(|hook| hook.code)
            .collect();
        codes.sort_unstable();
        codes
    }

    /// The main conversation's tool calls, in order.
    pub fn tools(&self) -> Vec<ToolCall> {
        let mut results = Vec::new();
        if let Some(request) = self.requests.last() {
            collect_results(request, &mut results);
        }
        let call = |result: String| ToolCall {
            blocked: BLOCK_WORDINGS
                .iter()
                .any(|wording| result.contains(wording)),
            result,
        };
        results.into_iter().map(call).collect()
    }

    /// The one tool call.
    #[track_caller]
    pub fn tool(&self) -> ToolCall {
        match &self.tools()[..] {
            [only] => only.clone(),
            _ => panic!("expected one tool call in {self:?}"),
        }
    }

    /// Whether `text` was in any request of the main conversation.
    pub fn model_saw(&self, text: &str) -> bool {
        self.requests
            .iter()
            .any(|request| text_in(request).contains(text))
    }
}

fn collect_results(value: &Value, results: &mut Vec<String>) {
    match value {
        _ if value["type"] == "tool_result" => results.push(text_in(&value["content"])),
        _ if value["type"]
            .as_str()
            .is_some_and(|kind| kind.ends_with("_call_output")) =>
        {
            results.push(text_in(&value["output"]));
        }
        _ if value["functionResponse"].is_object() => {
            results.push(text_in(&value["functionResponse"]["response"]))
        }
        Value::Array(items) => items.iter().for_each(|item| collect_results(item, results)),
        Value::Object(fields) => fields
            .values()
            .for_each(|field| collect_results(field, results)),
        _ => {}
    }
}

/// Every string in `value`, a line each.
pub(super) fn text_in(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(text_in).collect::<Vec<_>>().join("\n"),
        Value::Object(fields) => fields.values().map(text_in).collect::<Vec<_>>().join("\n"),
        _ => String::new(),
    }
}

impl HookRun {
    /// From a record with `exit_code`, `stdout` and `stderr`, as Claude Code and Gemini CLI write it.
    pub(super) fn from_record(record: &Value, event_key: &str) -> Self {
        Self {
            event: text_in(&record[event_key]),
            code: record["exit_code"]
                .as_i64()
                .and_then(|code| code.try_into().ok()),
            stdout: text_in(&record["stdout"]),
            stderr: text_in(&record["stderr"]),
            record: record.clone(),
        }
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            out,
            "a session with exit code {} and {} requests",
            self.output.code,
            self.requests.len()
        )?;
        for HookRun {
            event,
            code,
            stdout,
            stderr,
            ..
        } in &self.hooks
        {
            writeln!(
                out,
                "  {event} hook: exit {code:?}, stdout {stdout:?}, stderr {stderr:?}"
            )?;
        }
        for call in self.tools() {
            writeln!(out, "  {call:?}")?;
        }
        write!(out, "  the host's stderr: {:?}", self.output.stderr)
    }
}
