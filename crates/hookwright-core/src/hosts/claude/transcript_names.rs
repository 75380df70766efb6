//! Matches the name in one of Claude Code's records to a hook's entry.

use std::path::Path;

use crate::hosts::transcript::{EntryMatch, UNNAMED};
use crate::model::Hook;

const ROOT: &str = "$CLAUDE_PLUGIN_ROOT";

/// A record has the hook's `statusMessage` if there is one, else its command, and for most background hooks nothing.
/// After exit 2 it names the plugin, and has the command with its folder pasted in, perhaps an older version's.
pub(super) fn is_named(hook: &Hook, name: &str, plugins: &[&str]) -> bool {
    if name.is_empty() {
        return hook.is_async();
    }
    if name == UNNAMED {
        return !hook.is_async();
    }
    // The commonest text repair adds quotes, and the hook is still the same one.
    let plain = |text: &str| without_braces(&text.replace(['"', '\''], ""));
    if plugins.is_empty() {
        return status_message(hook) == Some(name) || plain(&hook.summary()) == plain(name);
    }
    hook.plugin()
        .is_some_and(|plugin| plugins.contains(&plugin.id.as_str()))
        && pasted_root(&plain(&hook.summary()), &plain(name)).is_some()
}

pub(super) fn compare_with_entry(hook: &Hook, name: &str) -> EntryMatch {
    let Some(command) = &hook.command else {
        return EntryMatch::Unknown;
    };
    if name.is_empty() || name == UNNAMED || status_message(hook) == Some(name) {
        return EntryMatch::Unknown;
    }
    let name = without_braces(name);
    let Some(folder) = pasted_root(&without_braces(&command.untraced().to_text()), &name) else {
        return EntryMatch::Earlier;
    };
    let folder = Path::new(folder);
    let is_other_version = hook
        .plugin()
        .is_some_and(|plugin| folder != plugin.root && folder.parent() == plugin.root.parent());
    if is_other_version {
        EntryMatch::Earlier
    } else {
        EntryMatch::Same
    }
}

fn status_message(hook: &Hook) -> Option<&str> {
    hook.entry.get_str("statusMessage")
}

fn without_braces(text: &str) -> String {
    text.replace("${CLAUDE_PLUGIN_ROOT}", ROOT)
}

/// What stands in `name` for the plugin's root, if `name` is otherwise `command`.
fn pasted_root<'a>(command: &str, name: &'a str) -> Option<&'a str> {
    let Some(start) = command.find(ROOT) else {
        return (command == name).then_some(ROOT);
    };
    let roots = command.matches(ROOT).count();
    let length = (name.len() + roots * ROOT.len()).saturating_sub(command.len()) / roots;
    name.get(start..start + length)
        .filter(|folder| command.replace(ROOT, folder) == name)
}
