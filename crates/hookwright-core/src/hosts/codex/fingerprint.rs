//! The hashes against which Codex records an approval.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use hookwright_syntax::document::{Node, NodeValue};
use serde_json::json;
use sha2::{Digest, Sha256};

use super::events;
use crate::fs::{Files, StagedChange};
use crate::hosts::MatcherSubject;
use crate::model::Hook;

const EVENTS_WITH_CONTEXT: [&str; 5] = [
    "PreToolUse",
    "PostToolUse",
    "SessionStart",
    "UserPromptSubmit",
    "SubagentStart",
];
const DEFAULT_CONTEXT_LIMIT: f64 = 2500.0;

/// `pre_tool_use` for `PreToolUse`.
pub(super) fn snake_case_event(event: &str) -> String {
    let mut name = String::new();
    for letter in event.chars() {
        if letter.is_uppercase() && !name.is_empty() {
            name.push('_');
        }
        name.extend(letter.to_lowercase());
    }
    name
}

/// The seconds that Codex gives a hook, after its defaults and limits.
pub(super) fn effective_timeout_seconds(hook: &Hook) -> u64 {
    let written = hook
        .entry
        .get("timeout")
        .and_then(Node::as_number)
        .map(|seconds| seconds as u64);
    match hook.event.as_str() {
        "SessionEnd" | "Interrupt" => written.unwrap_or(1).clamp(1, 3),
        _ => written.unwrap_or(600).max(1),
    }
}

/// A hook as Codex understood it: with its defaults, with this system's command, and without what is ignored.
pub(super) fn hash_declaration(hook: &Hook) -> String {
    let given = |key| {
        hook.entry
            .get(key)
            .filter(|node| !matches!(node.value, NodeValue::Null))
    };
    let mut handler =
        json!({"type": hook.handler_type(), "timeout": effective_timeout_seconds(hook)});
    let mut copied = vec!["statusMessage", "onFailure"];
    if let Some(command) = &hook.command {
        handler["command"] = command.node.to_json();
        handler["async"] = given("async").map_or(false.into(), Node::to_json);
        let is_default = given("additionalContextLimit").and_then(Node::as_number)
            == Some(DEFAULT_CONTEXT_LIMIT);
        let applies = EVENTS_WITH_CONTEXT.contains(&hook.event.as_str()) && !is_default;
        copied.extend(applies.then_some("additionalContextLimit"));
    } else {
        handler["input"] = given("input").map_or(json!({}), as_hashed);
        copied.extend(["server", "tool"]);
    }
    for (key, node) in copied
        .into_iter()
        .filter_map(|key| Some((key, given(key)?)))
    {
        handler[key] = node.to_json();
    }
    let mut declaration = json!({"event_name": snake_case_event(&hook.event), "hooks": [handler]});
    let has_matcher = events::find(&hook.event)
        .is_some_and(|event| event.matcher_subject != MatcherSubject::None);
    if has_matcher && let Some(matcher) = hook.matcher.as_ref().and_then(Node::as_str) {
        declaration["matcher"] = matcher.into();
    }
    declaration.sort_all_objects();
    format!(
        "sha256:{}",
        hex_digest(Sha256::new_with_prefix(declaration.to_string()))
    )
}

/// A number in a tool's input reaches the hash as the object that Codex's JSON library keeps it in.
fn as_hashed(node: &Node) -> serde_json::Value {
    match &node.value {
        NodeValue::Number(_) => json!({"$serde_json::private::Number": node.to_json().to_string()}),
        NodeValue::Array(items) => items.iter().map(as_hashed).collect(),
        NodeValue::Object(members) => members
            .iter()
            .map(|m| (m.key.clone(), as_hashed(&m.node)))
            .collect(),
        _ => node.to_json(),
    }
}

/// Every name and byte below a plugin's root, staged repairs included. A link or a device has no fingerprint.
pub(super) fn hash_folder(files: &Files, root: &Path) -> io::Result<String> {
    let mut walk = FolderHasher {
        root: files.real_path(root),
        staged: files.changes(),
        hash: Sha256::new(),
    };
    walk.hash.update("codex-plugin-bundle-v1");
    walk.hash_entry(Path::new(""))?;
    Ok(format!("sha256:{}", hex_digest(walk.hash)))
}

/// The name of the file in which Codex pins a plugin's contents for older approvals.
pub(super) fn baseline_file_name(config: &Path, plugin: &str) -> String {
    let mut hash = Sha256::new();
    update_length_prefixed(&mut hash, config.as_os_str().as_encoded_bytes());
    update_length_prefixed(&mut hash, plugin.as_bytes());
    hex_digest(hash)
}

struct FolderHasher {
    root: PathBuf,
    staged: BTreeMap<PathBuf, StagedChange>,
    hash: Sha256,
}

impl FolderHasher {
    fn hash_entry(&mut self, relative: &Path) -> io::Result<()> {
        let path: PathBuf = self.root.join(relative).components().collect();
        let found = fs::symlink_metadata(&path)?;
        update_length_prefixed(&mut self.hash, relative.as_os_str().as_encoded_bytes());
        if found.is_file() {
            return self.hash_file(&path, found.len());
        }
        if !found.is_dir() {
            return Err(io::ErrorKind::Unsupported.into());
        }
        self.hash.update("directory");
        let mut names = fs::read_dir(&path)?
            .map(|entry| Ok(entry?.file_name()))
            .collect::<io::Result<Vec<_>>>()?;
        names.retain(|name| !is_made_by_python(&name.to_string_lossy()));
        names.sort();
        names
            .iter()
            .try_for_each(|name| self.hash_entry(&relative.join(name)))
    }

    fn hash_file(&mut self, path: &Path, length: u64) -> io::Result<()> {
        self.hash.update("file");
        if let Some(staged) = self
            .staged
            .get(path)
            .and_then(|change| change.bytes.as_ref())
        {
            update_length_prefixed(&mut self.hash, &staged.after);
            return Ok(());
        }
        self.hash.update(length.to_le_bytes());
        let mut file = BufReader::with_capacity(1 << 16, fs::File::open(path)?);
        while let chunk @ [_, ..] = file.fill_buf()? {
            self.hash.update(chunk);
            let length = chunk.len();
            file.consume(length);
        }
        Ok(())
    }
}

fn is_made_by_python(name: &str) -> bool {
    matches!(name, "__pycache__" | ".venv") || name.ends_with(".pyc") || name.ends_with(".egg-info")
}

fn update_length_prefixed(hash: &mut Sha256, bytes: &[u8]) {
    hash.update((bytes.len() as u64).to_le_bytes());
    hash.update(bytes);
}

fn hex_digest(hash: Sha256) -> String {
    hash.finalize()
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}
