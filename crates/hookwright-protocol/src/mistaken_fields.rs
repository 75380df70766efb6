//! The names that authors expect in a payload, and the fields that they mean by them.

/// Each mistaken name, with the fields that may be meant, the likeliest first.
const MISTAKEN: [(&[&str], &[&str]); 13] = [
    (
        &[
            "user_prompt",
            "user_message",
            "user_input",
            "message",
            "input",
            "text",
            "content",
        ],
        &["prompt"],
    ),
    (
        &["tool_result", "tool_output", "result", "output", "response"],
        &["tool_response"],
    ),
    (&["tool_error", "error_message"], &["error"]),
    (
        &["agent_name", "subagent_type", "subagent_name", "agent"],
        &["agent_type"],
    ),
    (&["tool", "name", "tool_type"], &["tool_name"]),
    (
        &[
            "input",
            "params",
            "parameters",
            "arguments",
            "args",
            "tool_args",
            "tool_params",
        ],
        &["tool_input"],
    ),
    (
        &[
            "event",
            "event_name",
            "event_type",
            "hook_event",
            "hook_type",
        ],
        &["hook_event_name"],
    ),
    (
        &["transcript", "messages", "conversation"],
        &["transcript_path"],
    ),
    (
        &[
            "assistant_message",
            "last_message",
            "response",
            "last_assistant_message",
        ],
        &["last_assistant_message", "prompt_response"],
    ),
    (
        &["working_directory", "working_dir", "project_dir"],
        &["cwd"],
    ),
    (&["worktree_name"], &["name"]),
    (&["path", "file", "filename", "filepath"], &["file_path"]),
    (&["cmd"], &["command"]),
];

/// Whether an author expects a command's exit code under this name. Neither Claude Code nor Codex sends one.
pub fn is_exit_code(name: &str) -> bool {
    ["exit_code", "exitCode", "returncode", "return_code"].contains(&name)
}

/// Which of the `real` fields an author means by `name`.
pub fn meant_field<'a>(name: &str, real: &[&'a str]) -> Option<&'a str> {
    let plain = |name: &str| name.replace('_', "").to_lowercase();
    let listed = MISTAKEN
        .iter()
        .filter(|(names, _)| names.iter().any(|known| plain(known) == plain(name)));
    let mut candidates = [name]
        .into_iter()
        .chain(listed.flat_map(|(_, fields)| fields.iter().copied()));
    candidates.find_map(|candidate| {
        real.iter()
            .copied()
            .find(|field| plain(field) == plain(candidate))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_meant_field_is_one_that_the_event_has() {
        assert_eq!(meant_field("toolName", &["tool_name"]), Some("tool_name"));
        assert_eq!(
            meant_field("input", &["cwd", "tool_input"]),
            Some("tool_input")
        );
        assert_eq!(meant_field("input", &["cwd", "prompt"]), Some("prompt"));
        assert_eq!(meant_field("agent_name", &["cwd"]), None);
    }
}
