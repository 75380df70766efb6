//! Claude Code's hooks under Codex 0.177.3, which has the same events, edits by patch, and rejects any answer that has a
//! field too many.

use serde_json::json;

use crate::keys::answer::SPECIFIC_OUTPUT;
use crate::translate::limits::{
    CHANGED_PATCH, FAILED_COMMANDS_COME_HERE, Feature, Limit, NO_ALLOW, NO_CHANGED_INPUT,
    NO_END_OF_TURN, NO_REFUSAL,
};
use crate::translate::reply::{Decision, Reply};
use crate::translate::table::{Fields, Machine, ToolMapping, Translation, fields_of, text};
use crate::{Event, EventKind};

pub(super) static TRANSLATION: Translation = Translation {
    events: &[
        ("PreToolUse", "PreToolUse"),
        ("PermissionRequest", "PermissionRequest"),
        ("PostToolUse", "PostToolUse"),
        ("SessionStart", "SessionStart"),
        ("SessionEnd", "SessionEnd"),
        ("UserPromptSubmit", "UserPromptSubmit"),
        ("Stop", "Stop"),
        ("SubagentStart", "SubagentStart"),
        ("SubagentStop", "SubagentStop"),
        ("PreCompact", "PreCompact"),
        ("PostCompact", "PostCompact"),
        ("Interrupt", "Interrupt"),
    ],
    sources: &[
        ("startup", "startup"),
        ("resume", "resume"),
        ("clear", "clear"),
        ("compact", "compact"),
        ("fork", "fork"),
    ],
    tools: &[
        ToolMapping::new("Bash", &["Bash"], &[]),
        ToolMapping::new("Read", &["view_image"], &[("file_path", "path")]),
        ToolMapping::new(
            "Agent",
            &["spawn_agent"],
            &[("prompt", "message"), ("subagent_type", "agent_type")],
        ),
    ],
    patch_tools: &["apply_patch"],
    path_readings: |path| vec![path.to_owned()],
    adapt_payload,
    mcp_pattern: |rest| format!("mcp__{rest}"),
    write_answer,
    own_answer_keys: &[],
    limits: &[
        (
            &["PreToolUse"],
            Limit::new(
                Feature::Ask,
                "lets no hook ask the user, so the call is refused instead.",
            ),
        ),
        (&["PreToolUse"], NO_ALLOW),
        (&["PreToolUse"], CHANGED_PATCH),
        (&["PermissionRequest"], NO_CHANGED_INPUT),
        (
            &["PreToolUse", "PermissionRequest", "PostToolUse"],
            NO_END_OF_TURN,
        ),
        (&["PostToolUse"], FAILED_COMMANDS_COME_HERE),
        (&["PreCompact"], NO_REFUSAL),
    ],
};

fn adapt_payload(event: &str, fields: &mut Fields, _: &dyn Machine) -> bool {
    // It is null after an empty reply.
    if event.ends_with("Stop") && text(fields, "last_assistant_message").is_none() {
        fields.insert("last_assistant_message".into(), "".into());
    }
    true
}

fn write_answer(event: &Event, reply: &Reply) -> Fields {
    if let Some(reason) = &reply.stop_reason {
        return fields_of(json!({"continue": false, "stopReason": reason}));
    }
    let mut specific = Fields::new();
    match (event.kind, &reply.changed_input) {
        // Codex takes a changed input only beside an `allow`, and still asks for its usual approval.
        (EventKind::BeforeTool, Some(input)) => {
            specific = fields_of(json!({"permissionDecision": "allow", "updatedInput": input}));
        }
        (EventKind::Permission, _) if reply.decision == Decision::Allow => {
            specific = fields_of(json!({"decision": {"behavior": "allow"}}));
        }
        _ => {}
    }
    let takes_context = !matches!(
        event.kind,
        EventKind::Permission | EventKind::Stop | EventKind::Other
    );
    if takes_context && !reply.context.is_empty() {
        specific.insert(
            "additionalContext".into(),
            reply.context.join("\n\n").into(),
        );
    }
    if specific.is_empty() {
        return specific;
    }
    specific.insert("hookEventName".into(), event.name.into());
    fields_of(json!({SPECIFIC_OUTPUT: specific}))
}
