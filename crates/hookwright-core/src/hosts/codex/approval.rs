//! Which hooks the user has approved, worked out from Codex's files. Asking Codex itself would make it write some.

use std::collections::HashMap;
use std::path::PathBuf;
use std::rc::Rc;

use hookwright_syntax::document::Node;

use super::config::CodexConfig;
use super::fingerprint;
use crate::fs::Files;
use crate::hosts::reader::InventoryReader;
use crate::model::{Approval, Hook, LoadState, Plugin, SourceKind};

pub(super) fn resolve_approvals(reader: &mut InventoryReader<'_>, config: &CodexConfig) {
    let folder = reader.inventory.config_dir.clone();
    let mut judge = ApprovalChecker {
        files: reader.files,
        config_dir: folder,
        plugin_fingerprints: HashMap::new(),
    };
    for hook in reader
        .inventory
        .hooks
        .iter_mut()
        .filter(|hook| hook.file.hook_source.kind != SourceKind::Managed)
    {
        let record = config.approvals().and_then(|all| {
            approval_keys(hook, judge.files)
                .iter()
                .find_map(|key| all.get(key))
        });
        let approval = if !config.is_parsed() {
            Approval::Unknown
        } else if config
            .untrusted
            .iter()
            .any(|folder| hook.document().path.parent() == Some(folder))
        {
            Approval::UntrustedProject
        } else {
            record.map_or(Approval::Missing, |record| judge.approval(hook, record))
        };
        let hook = Rc::make_mut(hook);
        hook.approval = approval;
        if record.and_then(|record| record.get("enabled")?.as_bool()) == Some(false) {
            hook.load_state = LoadState::Disabled;
        }
    }
}

struct ApprovalChecker<'a> {
    files: &'a Files,
    config_dir: PathBuf,
    /// Each plugin's fingerprint, or `None` for one that has none.
    plugin_fingerprints: HashMap<String, Option<String>>,
}

impl ApprovalChecker<'_> {
    fn approval(&mut self, hook: &Hook, record: &Node) -> Approval {
        let Some(approved) = record.get_str("trusted_hash") else {
            return Approval::Missing;
        };
        if approved != fingerprint::hash_declaration(hook) {
            return Approval::HookChanged;
        }
        let Some(plugin) = hook.plugin() else {
            return Approval::Given;
        };
        let approved = record
            .get_str("trusted_content_hash")
            .map(String::from)
            .or_else(|| self.baseline_fingerprint(plugin));
        let contents = self.plugin_fingerprints.entry(plugin.id.clone());
        match contents.or_insert_with(|| fingerprint::hash_folder(self.files, &plugin.root).ok()) {
            None => Approval::Unapprovable,
            Some(now) if approved.is_some_and(|approved| approved != *now) => {
                Approval::PluginChanged
            }
            Some(_) => Approval::Given,
        }
    }

    /// An approval from before Codex looked at a plugin's files covers them as Codex first saw them.
    fn baseline_fingerprint(&self, plugin: &Plugin) -> Option<String> {
        [
            self.files.real_path(&self.config_dir),
            self.config_dir.clone(),
        ]
        .iter()
        .find_map(|folder| {
            let name = fingerprint::baseline_file_name(&folder.join("config.toml"), &plugin.id);
            String::from_utf8(
                self.files
                    .read(&folder.join(".hook-trust").join(name))
                    .ok()?
                    .to_vec(),
            )
            .ok()
        })
    }
}

/// The keys under which Codex may have recorded a hook: its file, its event and its position.
fn approval_keys(hook: &Hook, files: &Files) -> Vec<String> {
    let groups = hook
        .event_map
        .get(&hook.event)
        .map_or(&[][..], Node::one_or_many);
    let position = groups.iter().enumerate().find_map(|(group, node)| {
        let handlers = node
            .get("hooks")
            .map_or(std::slice::from_ref(node), Node::one_or_many);
        Some((
            group,
            handlers
                .iter()
                .position(|handler| handler.span == hook.entry.span)?,
        ))
    });
    let Some((group, handler)) = position else {
        return Vec::new();
    };
    let event = fingerprint::snake_case_event(&hook.event);
    file_names(hook, files)
        .iter()
        .map(|file| format!("{file}:{event}:{group}:{handler}"))
        .collect()
}

fn file_names(hook: &Hook, files: &Files) -> Vec<String> {
    let path = &hook.document().path;
    let Some(plugin) = hook.plugin() else {
        // Codex resolves links in a CODEX_HOME that is set, and not in its default.
        let resolved = path
            .parent()
            .zip(path.file_name())
            .map(|(folder, name)| files.real_path(folder).join(name));
        return resolved
            .iter()
            .chain([path])
            .map(|path| path.to_string_lossy().into_owned())
            .collect();
    };
    let holds_hook = |inline: &Node| inline.span.contains(&hook.entry.span.start);
    let inline = hook
        .document()
        .get("hooks")
        .and_then(|all| all.one_or_many().iter().position(holds_hook));
    let file = match inline {
        Some(index) if path.ends_with("plugin.json") => format!("plugin.json#hooks[{index}]"),
        _ => path
            .strip_prefix(&plugin.root)
            .unwrap_or(path)
            .to_string_lossy()
            .replace('\\', "/"),
    };
    vec![format!("{}:{file}", plugin.id)]
}
