//! Claude Code's hooks under Copilot CLI 1.0.102, which has other names for a tool's input and reads only the top of
//! an answer. Both spellings of its events are understood.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::keys::payload::{
    FILE_PATH, TIMESTAMP, TOOL_INPUT, TOOL_NAME, TOOL_RESPONSE, TRANSCRIPT_PATH,
};
use crate::translate::limits::{
    CHANGED_PATCH, FAILED_COMMANDS_COME_HERE, Feature, Limit, NO_CHANGED_INPUT, NO_END_OF_TURN,
    NO_REFUSAL,
};
use crate::translate::patch::read_diff;
use crate::translate::reply::{Decision, Reply};
use crate::translate::table::{Fields, Machine, ToolMapping, Translation, fields_of, rename, text};
use crate::translate::tool_call::file_call;
use crate::{Event, EventKind};

pub(super) static TRANSLATION: Translation = Translation {
    events: &[
        ("PreToolUse", "PreToolUse"),
        ("PreToolUse", "preToolUse"),
        ("PermissionRequest", "PermissionRequest"),
        ("PermissionRequest", "permissionRequest"),
        ("PostToolUse", "PostToolUse"),
        ("PostToolUse", "postToolUse"),
        ("PostToolUseFailure", "PostToolUseFailure"),
        ("PostToolUseFailure", "postToolUseFailure"),
        ("SessionStart", "SessionStart"),
        ("SessionStart", "sessionStart"),
        ("SessionEnd", "SessionEnd"),
        ("SessionEnd", "sessionEnd"),
        ("UserPromptSubmit", "UserPromptSubmit"),
        ("UserPromptSubmit", "userPromptSubmitted"),
        ("Stop", "Stop"),
        ("Stop", "agentStop"),
        ("SubagentStart", "SubagentStart"),
        ("SubagentStart", "subagentStart"),
        ("SubagentStop", "SubagentStop"),
        ("SubagentStop", "subagentStop"),
        ("PreCompact", "PreCompact"),
        ("PreCompact", "preCompact"),
        ("Notification", "Notification"),
        ("Notification", "notification"),
    ],
    sources: &[
        ("startup", "new"),
        ("startup", "startup"),
        ("resume", "resume"),
    ],
    tools: &[
        ToolMapping::new("Bash", &["Bash", "bash", "powershell"], &[]),
        ToolMapping::new("Read", &["Read", "view"], &[(FILE_PATH, "path")]),
        ToolMapping::new(
            "Write",
            &["Write", "create"],
            &[(FILE_PATH, "path"), ("content", "file_text")],
        ),
        ToolMapping::new(
            "Edit",
            &["Edit", "edit"],
            &[
                (FILE_PATH, "path"),
                ("old_string", "old_str"),
                ("new_string", "new_str"),
            ],
        ),
        ToolMapping::new("Glob", &["Glob", "glob"], &[("path", "paths")]),
        ToolMapping::new("Grep", &["Grep", "grep", "rg"], &[("path", "paths")]),
        ToolMapping::new("WebFetch", &["WebFetch", "web_fetch"], &[]),
        ToolMapping::new("WebSearch", &["web_search", "WebSearch"], &[]),
        ToolMapping::new(
            "Agent",
            &["Agent", "task"],
            &[("subagent_type", "agent_type")],
        ),
        ToolMapping::new("Skill", &["skill", "Skill"], &[]),
    ],
    patch_tools: &["Edit", "apply_patch"],
    path_readings: |path| vec![path.to_owned()],
    adapt_payload,
    mcp_pattern,
    write_answer,
    own_answer_keys: &["modifiedArgs", "modifiedResult", "modifiedPrompt"],
    limits: &[
        (&["PreToolUse"], CHANGED_PATCH),
        (&["PermissionRequest"], NO_CHANGED_INPUT),
        (
            &[
                "PreToolUse",
                "PermissionRequest",
                "PostToolUse",
                "PostToolUseFailure",
            ],
            NO_END_OF_TURN,
        ),
        (
            &["UserPromptSubmit", "Stop", "SubagentStop", "PreCompact"],
            Limit::new(
                Feature::EndTurn,
                "ignores `\"continue\": false`: it refuses a prompt, and does not keep other hooks from continuing a turn.",
            ),
        ),
        (
            &["PermissionRequest"],
            Limit::new(
                Feature::Occasion,
                "also fires this event for calls that are allowed already.",
            ),
        ),
        (&["PostToolUse"], FAILED_COMMANDS_COME_HERE),
        (
            &["PostToolUseFailure"],
            Limit::new(
                Feature::Occasion,
                "does not fire this event for a shell command that has failed.",
            ),
        ),
        (&["PostToolUseFailure", "PreCompact"], NO_REFUSAL),
        (
            &["UserPromptSubmit"],
            Limit::new(
                Feature::ContextOfSeveralHooks,
                "keeps the context of only the last hook that gives any for a prompt.",
            ),
        ),
    ],
};

/// Claude Code's key and the one that comes with an event in camelCase.
const CAMEL_CASE_KEYS: [(&str, &str); 11] = [
    ("session_id", "sessionId"),
    (TRANSCRIPT_PATH, "transcriptPath"),
    (TOOL_NAME, "toolName"),
    (TOOL_INPUT, "toolArgs"),
    (TOOL_INPUT, "toolInput"),
    ("tool_result", "toolResult"),
    ("permission_suggestions", "permissionSuggestions"),
    ("custom_instructions", "customInstructions"),
    ("agent_id", "agentId"),
    ("agent_type", "agentType"),
    ("last_assistant_message", "response"),
];

fn adapt_payload(event: &str, fields: &mut Fields, machine: &dyn Machine) -> bool {
    for (key, camel_case) in CAMEL_CASE_KEYS {
        rename(fields, camel_case, key);
    }
    fields.remove("hookName");
    if let Some(mut result) = fields.remove("tool_result") {
        let keys = ["text_result_for_llm", "textResultForLlm"];
        let output = keys
            .iter()
            .find_map(|key| result.get_mut(key).map(Value::take));
        fields.insert(TOOL_RESPONSE.into(), output.unwrap_or(result));
    }
    if let Some(name) = mcp_name(fields, machine) {
        fields.insert(TOOL_NAME.into(), name.into());
    }
    match event {
        // Claude Code fires these for the main agent alone.
        "Stop" | "UserPromptSubmit" if fields.contains_key("agent_id") => return false,
        "Stop" => {
            let message = last_message(fields, machine).unwrap_or_default();
            fields
                .entry("last_assistant_message")
                .or_insert(message.into());
        }
        "PermissionRequest" => read_requested_edit(fields),
        "SessionEnd" if text(fields, "reason") == Some("complete") => {
            fields.insert("reason".into(), "other".into());
        }
        _ => {}
    }
    true
}

/// A request for permission shows every write and edit as a diff.
fn read_requested_edit(fields: &mut Fields) {
    let input = fields.get(TOOL_INPUT).unwrap_or(&Value::Null);
    if let (Some(path), Some(diff)) = (input[FILE_PATH].as_str(), input["diff"].as_str()) {
        let call = file_call(read_diff(path, diff));
        fields.insert(TOOL_NAME.into(), call.name.into());
        fields.insert(TOOL_INPUT.into(), call.input);
    }
}

/// The main agent's last words are only in the transcript, which may still end with an earlier turn.
fn last_message(fields: &Fields, machine: &dyn Machine) -> Option<String> {
    let sent = fields.get(TIMESTAMP)?;
    // The payload has its time in milliseconds, or in the form of the rows, whose texts sort by time.
    let is_as_new = |row: &Value| match sent.as_str() {
        Some(time) => row[TIMESTAMP].as_str() >= Some(time),
        None => row["data"]["input"][TIMESTAMP] == *sent,
    };
    let is_complete = |text: &str| last_row(text, "hook.start", &is_as_new).is_some();
    let path = Path::new(text(fields, TRANSCRIPT_PATH)?);
    let end = machine.read_end_when(path, &is_complete)?;
    let row = last_row(&end, "assistant.message", &|_| true)?;
    row["data"]["content"].as_str().map(str::to_owned)
}

/// The main agent's last row of this type that `is_wanted`.
fn last_row(transcript: &str, kind: &str, is_wanted: &dyn Fn(&Value) -> bool) -> Option<Value> {
    let lines = transcript.lines().rev().filter(|line| line.contains(kind));
    let mut rows = lines.filter_map(|line| serde_json::from_str::<Value>(line).ok());
    rows.find(|row| row["type"] == kind && row.get("agentId").is_none() && is_wanted(row))
}

/// Claude Code's name for the tool `SERVER-TOOL`. Either part may hold hyphens of its own.
fn mcp_name(fields: &Fields, machine: &dyn Machine) -> Option<String> {
    let name = text(fields, TOOL_NAME)?;
    let (first, last) = (name.split_once('-')?, name.rsplit_once('-')?);
    let configured = || {
        let servers = server_names(fields, machine);
        let mut splits = name
            .rmatch_indices('-')
            .map(|(at, _)| (&name[..at], &name[at + 1..]));
        splits.find(|(server, _)| servers.iter().any(|known| known == server))
    };
    // A tool's own name seldom has both hyphens and underscores.
    let guess = if last.1.contains('_') { last } else { first };
    let (server, tool) = if first == last {
        first
    } else {
        configured().unwrap_or(guess)
    };
    Some(format!("mcp__{server}__{tool}"))
}

fn server_names(fields: &Fields, machine: &dyn Machine) -> Vec<String> {
    let home = machine.variable("COPILOT_HOME").map(PathBuf::from);
    let home = home.or_else(|| Some(machine.home()?.join(".copilot")));
    let project = machine
        .variable("COPILOT_PROJECT_DIR")
        .or_else(|| text(fields, "cwd").map(str::to_owned));
    let project = PathBuf::from(project.unwrap_or_default());
    let files = [
        home.unwrap_or_default().join("mcp-config.json"),
        project.join(".mcp.json"),
        project.join(".github").join("mcp.json"),
    ];
    let mut names = Vec::new();
    for text in files.iter().filter_map(|file| machine.read_end(file)) {
        let config: Value = serde_json::from_str(&text).unwrap_or_default();
        let servers = config["mcpServers"].as_object().into_iter().flatten();
        names.extend(servers.map(|(name, _)| name.clone()));
    }
    names
}

/// Only the hyphen tells an MCP server's tool from a built-in one.
fn mcp_pattern(rest: &str) -> String {
    match rest.split_once("__") {
        Some((server, tool)) => format!("{server}-{tool}"),
        None => format!("(?=.*-){rest}"),
    }
}

fn write_answer(event: &Event, reply: &Reply) -> Fields {
    let mut fields = fields_of(match (event.kind, reply.decision) {
        (EventKind::Permission, Decision::Allow) => json!({"behavior": "allow"}),
        (_, Decision::Allow) => json!({"permissionDecision": "allow"}),
        (_, Decision::Ask) => {
            json!({"permissionDecision": "ask", "permissionDecisionReason": reply.reason})
        }
        _ => Value::Null,
    });
    if let Some(input) = &reply.changed_input {
        fields.insert("modifiedArgs".into(), input.clone());
    }
    if !reply.context.is_empty() {
        fields.insert(
            "additionalContext".into(),
            reply.context.join("\n\n").into(),
        );
    }
    fields
}
