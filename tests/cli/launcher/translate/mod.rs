//! `run --written-for claude`.

mod answers;
mod bad_input;
mod payloads;

use crate::support::{Output, Sandbox, Value, json, json_lines};

/// Keeps each payload that it is given on a line of its own.
const RECORDS: &str = r#"cat >>"$HOME/seen"; echo >>"$HOME/seen""#;

fn translated(sandbox: &Sandbox, host: &str, options: &str, text: &str, payload: &str) -> Output {
    let mut args = vec!["run", "--host", host, "--written-for", "claude"];
    args.extend(options.split_whitespace());
    args.extend(["--dialect", "sh", "-c", text]);
    sandbox.run_with_stdin(&args, payload)
}

/// A payload with the fields that every host sends.
fn event(sandbox: &Sandbox, name: &str, mut fields: Value) -> String {
    fields["hook_event_name"] = name.into();
    fields["session_id"] = "one".into();
    fields["cwd"] = sandbox.project.as_str().into();
    fields.to_string()
}

/// The payload before a call of one of the host's tools.
fn call(sandbox: &Sandbox, host: &str, tool: &str, input: Value) -> String {
    let name = if host == "gemini" {
        "BeforeTool"
    } else {
        "PreToolUse"
    };
    event(
        sandbox,
        name,
        json!({"tool_name": tool, "tool_input": input}),
    )
}

fn shell_call(sandbox: &Sandbox, host: &str) -> String {
    let tool = if host == "gemini" {
        "run_shell_command"
    } else {
        "Bash"
    };
    call(sandbox, host, tool, json!({"command": "ls"}))
}

fn patch(files: &str) -> String {
    format!("*** Begin Patch\n{files}*** End Patch\n")
}

/// The payloads that a hook is given.
fn seen(sandbox: &Sandbox, host: &str, options: &str, payload: &str) -> Vec<Value> {
    sandbox.home.write("seen", "");
    translated(sandbox, host, options, RECORDS, payload).exits(0);
    json_lines(&sandbox.home.read("seen"))
}

/// A command that prints this as `hookSpecificOutput`.
fn says(event: &str, mut fields: Value) -> String {
    fields["hookEventName"] = event.into();
    format!("echo '{}'", json!({"hookSpecificOutput": fields}))
}

/// The last line that is printed. Copilot CLI's notices stand before it.
#[track_caller]
fn answer(output: Output) -> Value {
    json_lines(&output.exits(0).stdout).pop().unwrap()
}

/// The reason of an answer that refuses a tool call in this host's form.
fn refusal<'a>(host: &str, answer: &'a Value) -> Option<&'a str> {
    let (decision, reason) = match host {
        "gemini" => ("/decision", "/reason"),
        "copilot" => ("/permissionDecision", "/permissionDecisionReason"),
        _ => (
            "/hookSpecificOutput/permissionDecision",
            "/hookSpecificOutput/permissionDecisionReason",
        ),
    };
    answer.pointer(decision).filter(|word| *word == "deny")?;
    answer.pointer(reason)?.as_str()
}
