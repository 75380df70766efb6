//! The keys and names that the hosts have in common, or that shared code must know.

/// In a file that declares hooks.
pub mod entry {
    /// The map of events in a file, and the list of handlers in a group.
    pub const HOOKS: &str = "hooks";
    pub const MATCHER: &str = "matcher";
    pub const TYPE: &str = "type";
    /// Also the `type` of a handler that has one.
    pub const COMMAND: &str = "command";
    pub const ARGS: &str = "args";
    pub const TIMEOUT: &str = "timeout";
    pub const CONDITION: &str = "if";
    pub const ASYNC_REWAKE: &str = "asyncRewake";
    pub const ASYNC: &str = "async";
    pub const ON_FAILURE: &str = "onFailure";
    pub const PROMPT: &str = "prompt";
    pub const HTTP: &str = "http";
    pub const MCP_TOOL: &str = "mcp_tool";
    pub const AGENT: &str = "agent";
    pub const URL: &str = "url";
    pub const SERVER: &str = "server";
    pub const TOOL: &str = "tool";
    /// Copilot CLI's field for a command in bash.
    pub const BASH: &str = "bash";
    /// Copilot CLI's field for a command in PowerShell.
    pub const POWERSHELL: &str = "powershell";
    /// Copilot CLI's field for a program that is started with no shell.
    pub const EXEC: &str = "exec";
    /// The `if` with which `vendor` keeps Claude Code from running another host's entry in a file that both load.
    pub const NEVER: &str = "NotForClaudeCode";
    /// In an entry that `port` wrote, the id of its original. Every host ignores it.
    pub const PORTED_FROM: &str = "portedFrom";
    /// Beside that, a digest of the entry as it was written.
    pub const PORT_DIGEST: &str = "portDigest";
    /// How Claude Code's placeholder for one of a plugin's options starts, as in `${user_config.NAME}`.
    pub const USER_CONFIG_PREFIX: &str = "${user_config.";
    /// What authors write for `timeout`, from other tools.
    pub const MISTAKEN_TIMEOUTS: [&str; 2] = ["timeoutMs", "timeoutSec"];
}

/// In what a host sends to a hook.
pub mod payload {
    pub const EVENT: &str = "hook_event_name";
    pub const SESSION_ID: &str = "session_id";
    /// The fields whose values the host chooses, and never takes from a user, a file or the model.
    pub const ASCII_FIELDS: [&str; 7] = [
        SESSION_ID,
        EVENT,
        TOOL_NAME,
        STOP_HOOK_ACTIVE,
        "agent_type",
        "permission_mode",
        "source",
    ];
    pub const TRANSCRIPT_PATH: &str = "transcript_path";
    pub const TIMESTAMP: &str = "timestamp";
    pub const TOOL_NAME: &str = "tool_name";
    pub const TOOL_INPUT: &str = "tool_input";
    pub const TOOL_RESPONSE: &str = "tool_response";
    pub const LAST_MESSAGE: &str = "last_assistant_message";
    pub const STOP_HOOK_ACTIVE: &str = "stop_hook_active";
    /// In a file tool's input.
    pub const FILE_PATH: &str = "file_path";
    /// The same for some tools, and for others a folder.
    pub const PATH: &str = "path";
    /// In a shell tool's input.
    pub const COMMAND: &str = "command";
    /// The fields, at any depth, that hold what the user, the model or a tool wrote.
    pub const FREE_TEXT: [&str; 21] = [
        "prompt",
        COMMAND,
        "content",
        "new_string",
        "new_source",
        "message",
        "query",
        "pattern",
        "stdout",
        "llmContent",
        TOOL_RESPONSE,
        "prompt_response",
        LAST_MESSAGE,
        "response",
        "file_text",
        "new_str",
        "diff",
        "initial_prompt",
        "initialPrompt",
        "text_result_for_llm",
        "textResultForLlm",
    ];
}

/// In the names of tools.
pub mod tool {
    /// How the name of an MCP server's tool starts, on every host.
    pub const MCP_PREFIX: &str = "mcp_";
    /// Claude Code's matcher for the tools of every MCP server.
    pub const ANY_MCP_TOOL: &str = "mcp__.*";
    /// A made-up tool of an MCP server, for a sample payload.
    pub const SAMPLE_MCP_NAME: &str = "mcp__server__tool";
}

/// In what a hook prints.
pub mod answer {
    pub const DECISION: &str = "decision";
    pub const SPECIFIC_OUTPUT: &str = "hookSpecificOutput";
    /// Inside `hookSpecificOutput`.
    pub const EVENT_NAME: &str = "hookEventName";
    pub const CONTINUE: &str = "continue";
    pub const SYSTEM_MESSAGE: &str = "systemMessage";
    pub const PERMISSION_DECISION: &str = "permissionDecision";
    /// In the decision on a request for permission.
    pub const BEHAVIOR: &str = "behavior";
    pub const ADDITIONAL_CONTEXT: &str = "additionalContext";
    pub const UPDATED_INPUT: &str = "updatedInput";
    pub const SUPPRESS_OUTPUT: &str = "suppressOutput";
    /// The keys that take no free text, each with a value that every host accepts there.
    pub const TYPED: [(&str, &str); 7] = [
        (CONTINUE, "true"),
        (SUPPRESS_OUTPUT, "false"),
        (DECISION, "\"block\""),
        (PERMISSION_DECISION, "\"deny\""),
        (BEHAVIOR, "\"deny\""),
        (UPDATED_INPUT, "{}"),
        (SPECIFIC_OUTPUT, "{}"),
    ];
    /// The keys by which a JSON object shows that it is meant for a host.
    pub const TELLING: [&str; 5] = [
        DECISION,
        SPECIFIC_OUTPUT,
        CONTINUE,
        SYSTEM_MESSAGE,
        PERMISSION_DECISION,
    ];
}

/// In a plugin's manifest.
pub mod manifest {
    use serde_json::Value;

    /// Whether a Gemini CLI extension declares a setting that is kept in the variable `name`.
    pub fn declares_setting(manifest: &Value, name: &str) -> bool {
        let settings = manifest["settings"].as_array();
        settings.is_some_and(|settings| settings.iter().any(|setting| setting["envVar"] == name))
    }
}

/// In a home folder, by which one can be told from a project.
pub mod home {
    /// Claude Code keeps this file in the home of whoever has used it.
    pub const RECORD: &str = ".claude.json";
    /// And its transcripts in this folder.
    pub const SESSIONS: &str = ".claude/projects";
}

/// In the paths that hooks name.
pub mod path {
    /// The folders below which hosts install plugins.
    pub const PLUGIN_FOLDERS: [&str; 2] = ["plugins", "extensions"];
    /// Where Gemini CLI installs an extension under its bare name, unless the user links it or moves the folder.
    pub const USUAL_EXTENSION_FOLDER: &str = "/.gemini/extensions/";
}

/// Among a host's files.
pub mod layout {
    pub const SETTINGS: &str = "settings.json";
    /// A project's settings that stay on one machine.
    pub const LOCAL_SETTINGS: &str = "settings.local.json";
    pub const HOOKS_FILE: &str = "hooks.json";
    /// A plugin's hooks, from the plugin's folder.
    pub const PLUGIN_HOOKS_FILE: &str = "hooks/hooks.json";
    /// The installed plugins, from the config folder.
    pub const PLUGIN_CACHE: &str = "plugins/cache";
    pub const HOOKS_FOLDER: &str = "hooks";
    pub const EXTENSIONS_FOLDER: &str = "extensions";
    pub const SKILLS_FOLDER: &str = "skills";
    pub const AGENTS_FOLDER: &str = "agents";
}

/// In the environment.
pub mod variable {
    /// What a host sets anew for each session.
    pub const PER_SESSION: [&str; 5] = [
        "CLAUDE_CODE_SESSION_ID",
        "CLAUDE_ENV_FILE",
        "CLAUDE_PID",
        "GEMINI_PLANS_DIR",
        "GEMINI_SESSION_ID",
    ];
    /// The variables that authors expect and no host sets: how each name starts, and the payload's field that holds it.
    pub const IMAGINED: [(&str, &str); 12] = [
        ("TOOL_INPUT", "tool_input"),
        ("TOOL_FILE_PATH", "tool_input.file_path"),
        ("TOOL_COMMAND", "tool_input.command"),
        ("TOOL_ARGS", "tool_input"),
        ("TOOL_PARAMS", "tool_input"),
        ("TOOL_NAME", "tool_name"),
        ("TOOL_OUTPUT", "tool_response"),
        ("TOOL_RESULT", "tool_response"),
        ("TOOL_RESPONSE", "tool_response"),
        ("FILE_PATH", "tool_input.file_path"),
        ("USER_PROMPT", "prompt"),
        ("STDIN_JSON", ""),
    ];
    /// Claude Code fills this in within a skill's text, and gives no hook a variable of that name.
    pub const IMAGINED_SESSION_ID: &str = "CLAUDE_SESSION_ID";
    /// What authors often put before those names.
    pub const IMAGINED_PREFIX: &str = "CLAUDE_";

    /// The payload's field that holds what an author expects in this variable.
    pub fn payload_field_for(name: &str) -> Option<&'static str> {
        let name = name.strip_prefix(IMAGINED_PREFIX).unwrap_or(name);
        IMAGINED
            .into_iter()
            .find(|(start, _)| name.starts_with(start))
            .map(|(_, field)| field)
    }

    /// The usual name for the folder in which a plugin keeps its own files.
    pub const PLUGIN_DATA: &str = "CLAUDE_PLUGIN_DATA";
    /// How the variables start in which Claude Code gives a hook its plugin's options.
    pub const PLUGIN_OPTION_PREFIX: &str = "CLAUDE_PLUGIN_OPTION_";
    /// Tells Claude Code where Git Bash is.
    pub const GIT_BASH_PATH: &str = "CLAUDE_CODE_GIT_BASH_PATH";
    /// The usual names for a plugin's folder and the project's. Only some hosts set each.
    pub const ROOTS: [&str; 5] = [
        "CLAUDE_PLUGIN_ROOT",
        "PLUGIN_ROOT",
        "extensionPath",
        "CLAUDE_PROJECT_DIR",
        "GEMINI_PROJECT_DIR",
    ];
}
