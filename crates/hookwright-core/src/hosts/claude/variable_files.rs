//! The files whose `env` Claude Code gives to hooks, and the script that it can put before each command.

use std::path::PathBuf;

use crate::fs::Files;
use crate::hosts::variable_file::{self, BASH_START_UP};
use crate::hosts::{SearchRoots, ShellPrefix};
use crate::model::{Owner, SourceKind, VariableFile};

/// On 2.1.358 the prefix also gets the commands of the Bash tool, for which the host sets `SHELL` to the shell that
/// they are written for. Hooks, the status line and MCP servers are written for `/bin/sh`.
pub(super) const SHELL_PREFIX: ShellPrefix = ShellPrefix {
    variable: "CLAUDE_CODE_SHELL_PREFIX",
    start_unchanged: r#"case ${CLAUDE_PROJECT_DIR:+project}:${AI_AGENT-}:${SHELL-} in
:*:*/bash* | :*:*/zsh* | *_agent:*/bash* | *_agent:*/zsh*) exec "$SHELL" -c "$1" ;;
esac
exec /bin/sh -c "$1"
"#,
};

pub(super) fn of_settings(
    files: &Files,
    path: PathBuf,
    kind: SourceKind,
    owner: Owner,
) -> VariableFile {
    let names = [BASH_START_UP, SHELL_PREFIX.variable];
    VariableFile {
        is_for_project: matches!(kind, SourceKind::Project | SourceKind::Local),
        ..variable_file::read(files, path, owner, &names)
    }
}

/// `.claude.json`, the only other file whose `env` counts in every project. The settings override it.
pub(super) fn of_host_record(files: &Files, roots: &SearchRoots) -> VariableFile {
    let folder = roots
        .path_from_variable("CLAUDE_CONFIG_DIR")
        .unwrap_or_else(|| roots.home.clone());
    let path = folder.join(".claude.json");
    let owner = Owner::Machine.unless_shared(files, &folder, &path);
    of_settings(files, path, SourceKind::User, owner)
}
