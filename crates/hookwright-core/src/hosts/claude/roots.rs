//! Which of a plugin's folders Claude Code names to a hook. That depends on the kind of file that declares it.

use std::path::Path;

use crate::hosts::PluginFolders;
use crate::model::{HookFile, SourceKind};

pub(super) fn plugin_folders(source: &HookFile) -> PluginFolders<'_> {
    PluginFolders {
        root: plugin_root(source),
        data: plugin_data(source),
    }
}

/// `CLAUDE_PLUGIN_ROOT`: the plugin's folder, or the skill's own for a skill outside any plugin.
pub(super) fn plugin_root(source: &HookFile) -> Option<&Path> {
    let file = &source.document.path;
    match &source.hook_source.plugin {
        Some(plugin) => Some(&plugin.root),
        None if source.hook_source.kind == SourceKind::Skill && file.ends_with("SKILL.md") => {
            file.parent()
        }
        None => None,
    }
}

/// `CLAUDE_PLUGIN_DATA`, which a skill's hooks do not get even inside a plugin.
pub(super) fn plugin_data(source: &HookFile) -> Option<&Path> {
    let plugin = source.hook_source.plugin.as_ref()?;
    (source.hook_source.kind != SourceKind::Skill).then_some(&plugin.data_dir)
}

/// The placeholder for which Claude Code refuses a hook that `names` it, having nothing to put there.
pub(super) fn refused_placeholder(
    source: &HookFile,
    names: impl Fn(&str) -> bool,
) -> Option<&'static str> {
    let folders = [
        ("${CLAUDE_PLUGIN_ROOT}", plugin_root(source)),
        ("${CLAUDE_PLUGIN_DATA}", plugin_data(source)),
    ];
    folders
        .into_iter()
        .find(|(name, folder)| folder.is_none() && names(name))
        .map(|(name, _)| name)
}
