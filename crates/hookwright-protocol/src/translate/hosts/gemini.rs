//! Claude Code's hooks under Gemini CLI 0.72.0, which has other names for its events and tools.

use serde_json::{Value, json};

use crate::Event;
use crate::keys::answer::SPECIFIC_OUTPUT;
use crate::keys::payload::{TOOL_NAME, TOOL_RESPONSE};
use crate::payload::tools::gemini_path_variants;
use crate::translate::limits::{FAILED_COMMANDS_COME_HERE, Feature, Limit, NO_ALLOW};
use crate::translate::reply::{Decision, Reply};
use crate::translate::table::{Fields, Machine, ToolMapping, Translation, fields_of, rename, text};

pub(super) static TRANSLATION: Translation = Translation {
    // PreCompress is left out, since it fires before every request to the model.
    events: &[
        ("PreToolUse", "BeforeTool"),
        ("PostToolUse", "AfterTool"),
        ("SessionStart", "SessionStart"),
        ("SessionEnd", "SessionEnd"),
        ("UserPromptSubmit", "BeforeAgent"),
        ("Stop", "AfterAgent"),
        ("Notification", "Notification"),
    ],
    sources: &[
        ("startup", "startup"),
        ("resume", "resume"),
        ("clear", "clear"),
    ],
    tools: &[
        ToolMapping::new(
            "Bash",
            &["run_shell_command"],
            &[("run_in_background", "is_background")],
        ),
        ToolMapping::new("Read", &["read_file"], &[]),
        ToolMapping::new("Read", &["read_many_files"], &[("file_path", "include")]),
        ToolMapping::new("Write", &["write_file"], &[]),
        ToolMapping::new("Edit", &["replace"], &[("replace_all", "allow_multiple")]),
        ToolMapping::new("Glob", &["glob"], &[("path", "dir_path")]),
        ToolMapping::new(
            "Grep",
            &["grep_search"],
            &[("path", "dir_path"), ("glob", "include_pattern")],
        ),
        ToolMapping::new("WebFetch", &["web_fetch"], &[]),
        ToolMapping::new("WebSearch", &["google_web_search"], &[]),
        ToolMapping::new(
            "Agent",
            &["invoke_agent"],
            &[("subagent_type", "agent_name")],
        ),
        ToolMapping::new("Skill", &["activate_skill"], &[("skill", "name")]),
        ToolMapping::new("AskUserQuestion", &["ask_user"], &[]),
    ],
    patch_tools: &[],
    path_readings: gemini_path_variants,
    adapt_payload,
    mcp_pattern: |rest| format!("mcp_{}", rest.replace("__", "_")),
    write_answer,
    own_answer_keys: &[],
    limits: &[
        (&["PreToolUse"], NO_ALLOW),
        (
            &["PreToolUse"],
            Limit::new(
                Feature::HeadlessAsk,
                "ends a headless run when a hook asks the user, without making the call.",
            ),
        ),
        (
            &["PreToolUse"],
            Limit::new(
                Feature::Context,
                "takes no context from a hook before a tool.",
            ),
        ),
        (
            &["PreToolUse"],
            Limit::new(
                Feature::FilePath,
                "may take the relative path of an edit for any file whose path ends that way, after the hook has seen it.",
            ),
        ),
        (&["PostToolUse"], FAILED_COMMANDS_COME_HERE),
    ],
};

fn adapt_payload(event: &str, fields: &mut Fields, _: &dyn Machine) -> bool {
    if let Some(mcp) = fields.remove("mcp_context")
        && let (Some(server), Some(tool)) = (mcp["server_name"].as_str(), mcp["tool_name"].as_str())
    {
        fields.insert(TOOL_NAME.into(), format!("mcp__{server}__{tool}").into());
    }
    if let Some(response) = fields.get_mut(TOOL_RESPONSE)
        && let Some(content) = response.get_mut("llmContent").map(Value::take)
    {
        *response = content;
    }
    match event {
        "Stop" => {
            fields.remove("prompt");
            rename(fields, "prompt_response", "last_assistant_message");
        }
        "SessionEnd" if text(fields, "reason") == Some("exit") => {
            fields.insert("reason".into(), "other".into());
        }
        "Notification" if text(fields, "notification_type") == Some("ToolPermission") => {
            fields.insert("notification_type".into(), "permission_prompt".into());
        }
        _ => {}
    }
    true
}

fn write_answer(event: &Event, reply: &Reply) -> Fields {
    if let Some(reason) = &reply.stop_reason {
        return fields_of(json!({"continue": false, "stopReason": reason}));
    }
    let mut fields = Fields::new();
    if reply.decision == Decision::Ask {
        fields = fields_of(
            json!({"decision": "ask", "reason": reply.reason, "systemMessage": reply.reason}),
        );
    }
    let mut specific = Fields::new();
    if let Some(input) = &reply.changed_input {
        specific.insert("tool_input".into(), input.clone());
    }
    if !reply.context.is_empty() {
        specific.insert(
            "additionalContext".into(),
            reply.context.join("\n\n").into(),
        );
    }
    if !specific.is_empty() {
        specific.insert("hookEventName".into(), event.name.into());
        fields.insert(SPECIFIC_OUTPUT.into(), specific.into());
    }
    fields
}
