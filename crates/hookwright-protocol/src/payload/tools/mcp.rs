//! The files that a call of an MCP tool writes.
//!
//! MCP has no mark for a tool that writes, so one is known by a verb in its name and by paths among its inputs.

use std::path::Path;

use serde_json::{Map, Value};

use super::paths::{paths_in_patch, percent_decoded};
use super::words::{FILE_NOUNS, FileAction, action_for_words, split_words};

/// The last word of a key whose value is a path.
const PATH_NOUNS: [&str; 8] = [
    "path", "pathname", "filepath", "filename", "file", "notebook", "relpath", "abspath",
];
const FOLDER_NOUNS: [&str; 6] = [
    "dir",
    "dirname",
    "dirpath",
    "directory",
    "directorie",
    "folder",
];
const SOURCE_WORDS: [&str; 6] = ["source", "src", "from", "old", "input", "original"];
const DESTINATION_WORDS: [&str; 7] = [
    "destination",
    "dest",
    "dst",
    "target",
    "to",
    "output",
    "out",
];
/// These keys name the folder at which other paths start.
const BASE_FOLDER_WORDS: [&str; 9] = [
    "cwd",
    "workdir",
    "working",
    "root",
    "base",
    "project",
    "repo",
    "repository",
    "workspace",
];
/// Beside a real path, `name_path` or `template_file` is not what gets written.
const SECONDARY_PATH_WORDS: [&str; 10] = [
    "name", "json", "key", "field", "symbol", "node", "property", "url", "template", "schema",
];
/// Beside a path, these hold the document, whose own keys mean nothing here.
const CONTENT_KEYS: [&str; 8] = [
    "content",
    "contents",
    "data",
    "body",
    "value",
    "json",
    "metadata",
    "frontmatter",
];
/// With these a tool for several jobs is told which one to do.
const OPERATION_KEYS: [&str; 5] = ["command", "operation", "action", "op", "mode"];

/// What a string among the inputs stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum PathRole {
    File,
    Folder,
    Source,
    Destination,
    /// The new name of a file that stays in its folder.
    NewName,
    Base,
    Secondary,
}

/// The paths that the call writes, moves or deletes. There are none for any other tool.
pub(super) fn written_paths(tool: &str, input: &Value) -> Vec<String> {
    let Some(name) = name_words(tool) else {
        return Vec::new();
    };
    let Some(action) = detect_action(&name, input).filter(|action| *action != FileAction::Reads)
    else {
        return Vec::new();
    };
    let is_about_files =
        name.len() == 1 || name.iter().any(|word| FILE_NOUNS.contains(&singular(word)));
    let mut call = PathCollector {
        action,
        is_about_files,
        paths: Vec::new(),
    };
    call.collect(input, None);
    // One path among the inputs of `move_item` shows that its `source` or `to` is one too.
    if action != FileAction::Writes && !call.is_about_files && !call.paths.is_empty() {
        call = PathCollector {
            action,
            is_about_files: true,
            paths: Vec::new(),
        };
        call.collect(input, None);
    }
    let mut paths = call.written_paths();
    if paths.is_empty() {
        for patch in ["patch", "diff", "input"]
            .iter()
            .filter_map(|key| input[key].as_str())
        {
            paths.extend(
                paths_in_patch(patch)
                    .into_iter()
                    .chain(paths_in_diff(patch)),
            );
        }
    }
    paths
}

/// The words of `TOOL` in `mcp__SERVER__TOOL`, or in Gemini CLI's `mcp_SERVER_TOOL`.
fn name_words(tool: &str) -> Option<Vec<String>> {
    let Some(rest) = tool.strip_prefix("mcp__") else {
        let rest = tool.strip_prefix("mcp_")?;
        return Some(split_words(
            rest.split_once('_').map_or(rest, |(_server, name)| name),
        ));
    };
    let name = rest.split_once("__").map_or(rest, |(_server, name)| name);
    // A gateway puts the name of the server behind it first, and that may hold a verb too.
    let own = name
        .rsplit("__")
        .map(split_words)
        .find(|words| action_for_words(words).is_some());
    Some(own.unwrap_or_else(|| split_words(name)))
}

/// The name decides, unless it is that of a tool for several jobs, such as `text_editor` or `filesystem`.
fn detect_action(name: &[String], input: &Value) -> Option<FileAction> {
    let named = action_for_words(name);
    if named.is_some() && !name.iter().any(|word| word == "editor" || word == "tool") {
        return named;
    }
    let jobs = OPERATION_KEYS
        .iter()
        .filter_map(|key| input[key].as_str())
        .filter(|job| !job.contains(' '));
    jobs.filter_map(|job| action_for_words(&split_words(job)))
        .max()
        .or(named)
}

struct PathCollector {
    action: FileAction,
    /// Whether the name says so. `move_file` does, and `move_issue` does not.
    is_about_files: bool,
    paths: Vec<(PathRole, String)>,
}

/// What a key says of its value.
#[derive(Clone, Copy)]
struct PathKey {
    role: PathRole,
    /// A key such as `to` or `source` may as well hold an address or a cell's code.
    is_certain: bool,
}

impl PathCollector {
    fn collect(&mut self, value: &Value, key: Option<PathKey>) {
        match value {
            Value::String(text) => {
                if let Some(key) = key.filter(|key| key.is_certain || self.is_path(key.role, text))
                {
                    self.paths
                        .extend(local_path(text).map(|path| (key.role, path)));
                }
            }
            Value::Array(items) => items.iter().for_each(|item| self.collect(item, key)),
            Value::Object(fields) => self.collect_fields(fields, key),
            _ => {}
        }
    }

    fn collect_fields(&mut self, fields: &Map<String, Value>, outer: Option<PathKey>) {
        let has_path = fields.iter().any(|(name, value)| {
            value.is_string()
                && classify_key(name)
                    .is_some_and(|key| key.is_certain && key.role == PathRole::File)
        });
        let start = self.paths.len();
        for (name, value) in fields {
            let key = match (classify_key(name), outer) {
                // `"files": {"src/a.rs": "..."}`
                (_, Some(outer)) if name.contains(['/', '\\', '.']) => {
                    self.collect(&name.as_str().into(), Some(outer));
                    continue;
                }
                // `"source": {"path": "a"}`
                (Some(key), Some(outer)) if key.role == PathRole::File => Some(PathKey {
                    role: outer.role,
                    ..key
                }),
                (Some(key), _) => Some(key),
                (None, _) if has_path && CONTENT_KEYS.contains(&name.as_str()) => continue,
                (None, Some(_)) if name == "name" && !has_path => outer,
                (None, None)
                    if name == "name" && !has_path && self.is_about_files && has_folder(fields) =>
                {
                    Some(PathKey {
                        role: PathRole::File,
                        is_certain: true,
                    })
                }
                (None, _) => None,
            };
            self.collect(value, key);
        }
        let own = self.paths.split_off(start);
        self.paths.extend(join_path_parts(&own, self.action));
    }

    /// Judges a value whose key leaves it open.
    fn is_path(&self, role: PathRole, text: &str) -> bool {
        let is_one_word = !text.contains(char::is_whitespace);
        match (self.action, role) {
            _ if text.starts_with("file://") => true,
            (FileAction::Writes, PathRole::Source | PathRole::NewName) => false,
            (FileAction::Writes, _) if self.is_about_files => {
                is_one_word && text.contains(['/', '\\', '.'])
            }
            _ if self.is_about_files => !text.contains('\n'),
            // `/docs/a` is as likely to be a route on a web site, so a file's extension is asked for.
            (FileAction::Writes, _) => {
                is_one_word && text.contains(['/', '\\']) && Path::new(text).extension().is_some()
            }
            _ => is_one_word && text.contains(['/', '\\']),
        }
    }

    fn written_paths(&self) -> Vec<String> {
        let with = |roles: &[PathRole]| -> Vec<String> {
            self.paths
                .iter()
                .filter(|(role, _)| roles.contains(role))
                .map(|(_, path)| path.clone())
                .collect()
        };
        let choices = if self.action == FileAction::Copies {
            [
                with(&[PathRole::Destination]),
                with(&[PathRole::File, PathRole::Folder]),
            ]
        } else {
            [
                with(&[
                    PathRole::File,
                    PathRole::Folder,
                    PathRole::Source,
                    PathRole::Destination,
                ]),
                with(&[PathRole::Secondary]),
            ]
        };
        let paths = choices
            .into_iter()
            .find(|paths| !paths.is_empty())
            .unwrap_or_default();
        match with(&[PathRole::Base]).first() {
            Some(base) if paths.is_empty() && self.is_about_files => vec![base.clone()],
            Some(base) => paths
                .iter()
                .map(|path| resolve_against(base, path))
                .collect(),
            None => paths,
        }
    }
}

/// Puts together the paths that one object gives in parts: a folder and a file's name, or a path and a new name.
fn join_path_parts(found: &[(PathRole, String)], action: FileAction) -> Vec<(PathRole, String)> {
    let first = |roles: &[PathRole]| {
        found
            .iter()
            .find(|(role, _)| roles.contains(role))
            .map(|(_, path)| path)
    };
    let folder = first(&[PathRole::Folder]);
    let file = first(&[PathRole::File]);
    let is_moved_into_folder = matches!(action, FileAction::Moves | FileAction::Copies)
        && first(&[PathRole::Destination, PathRole::NewName]).is_none();
    let mut whole = Vec::new();
    for (role, path) in found {
        match (role, folder) {
            (PathRole::Folder, _) if is_moved_into_folder => {
                whole.push((PathRole::Destination, path.clone()))
            }
            (PathRole::Folder, _) if file.is_some() => {}
            (PathRole::File, Some(folder)) if !is_moved_into_folder => {
                whole.push((PathRole::File, resolve_against(folder, path)));
                // More than a bare name may as well start at the working directory.
                if path.contains(['/', '\\']) {
                    whole.push((PathRole::File, path.clone()));
                }
            }
            (PathRole::NewName, _) => {
                let old = first(&[PathRole::File, PathRole::Source])
                    .map(|old| resolve_against(folder.map_or("", |f| f), old));
                let old = old.or(folder.cloned()).unwrap_or_default();
                let parent = match old.trim_end_matches(['/', '\\']).rsplit_once(['/', '\\']) {
                    Some((parent, _)) if !path.contains(['/', '\\']) => parent,
                    _ => "",
                };
                whole.push((PathRole::Destination, resolve_against(parent, path)));
            }
            _ => whole.push((*role, path.clone())),
        }
    }
    whole
}

fn has_folder(fields: &Map<String, Value>) -> bool {
    fields
        .keys()
        .any(|name| classify_key(name).is_some_and(|key| key.role == PathRole::Folder))
}

fn classify_key(name: &str) -> Option<PathKey> {
    let all = split_words(name);
    // In `path_in_project` and `files_to_delete`, the noun comes before the preposition.
    let preposition = all
        .iter()
        .skip(1)
        .position(|word| ["in", "to", "of", "for"].contains(&word.as_str()));
    let phrase = &all[..preposition.map_or(all.len(), |at| at + 1)];
    let mut phrase: Vec<&str> = phrase.iter().map(|word| singular(word)).collect();
    if phrase.len() > 1 && phrase.last() == Some(&"list") {
        phrase.pop();
    }
    let has = |wanted: &[&str]| phrase.iter().any(|word| wanted.contains(word));
    let (&noun, before) = phrase.split_last()?;
    let is_named = noun == "name" && (has(&PATH_NOUNS) || has(&FOLDER_NOUNS));
    let is_certain = is_named || PATH_NOUNS.contains(&noun) || FOLDER_NOUNS.contains(&noun);
    let could_be_path = is_certain
        || DESTINATION_WORDS.contains(&noun)
        || [
            "source", "src", "from", "cwd", "workdir", "root", "uri", "location",
        ]
        .contains(&noun)
        || (noun == "name" && (has(&["new"]) || has(&SOURCE_WORDS)));
    if !could_be_path {
        return None;
    }
    let role = if has(&SOURCE_WORDS) {
        PathRole::Source
    } else if has(&["new"]) && (noun == "name" || noun == "filename") {
        PathRole::NewName
    } else if has(&DESTINATION_WORDS) || has(&["new"]) {
        PathRole::Destination
    } else if has(&BASE_FOLDER_WORDS) && !has(&["file", "filename", "relative"]) {
        PathRole::Base
    } else if before
        .iter()
        .any(|word| SECONDARY_PATH_WORDS.contains(word))
    {
        PathRole::Secondary
    } else if has(&FOLDER_NOUNS) {
        PathRole::Folder
    } else {
        PathRole::File
    };
    Some(PathKey {
        role,
        is_certain: is_certain || ["destination", "dest", "dst", "cwd"].contains(&noun),
    })
}

fn singular(word: &str) -> &str {
    word.strip_suffix('s').unwrap_or(word)
}

/// The path in `text`, unless it is empty or the address of something on another machine.
fn local_path(text: &str) -> Option<String> {
    if let Some(rest) = text.strip_prefix("file://") {
        let path = percent_decoded(rest.strip_prefix("localhost").unwrap_or(rest));
        let has_drive = path.starts_with('/') && path.get(2..3) == Some(":");
        return Some(if has_drive {
            path[1..].to_owned()
        } else {
            path
        });
    }
    let scheme = text.split_once("://").map(|(scheme, _)| scheme);
    let is_remote =
        scheme.is_some_and(|name| name.len() > 1 && name.chars().all(char::is_alphanumeric));
    if text.is_empty() || is_remote {
        None
    } else {
        Some(text.to_owned())
    }
}

fn resolve_against(folder: &str, path: &str) -> String {
    if path.starts_with('~') {
        return path.to_owned();
    }
    Path::new(folder).join(path).to_string_lossy().into_owned()
}

/// The files that a unified diff changes.
fn paths_in_diff(diff: &str) -> Vec<String> {
    let lines: Vec<&str> = diff.lines().collect();
    let mut paths = Vec::new();
    for pair in lines.windows(2) {
        let (Some(old), Some(new)) = (pair[0].strip_prefix("--- "), pair[1].strip_prefix("+++ "))
        else {
            continue;
        };
        for (side, mark) in [(old, "a/"), (new, "b/")] {
            let path = side.split('\t').next().unwrap_or(side);
            if path != "/dev/null" {
                paths.push(path.strip_prefix(mark).unwrap_or(path).to_owned());
            }
        }
    }
    paths
}
