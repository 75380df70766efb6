//! The files that a call of an MCP tool writes.
//!
//! MCP has no mark for a tool that writes, so one is known by a verb in its name and by paths among its inputs.

use std::path::Path;

use serde_json::{Map, Value};

use super::words::{Action, FILE_NOUNS, action, words};
use super::{patched, percent_decoded};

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
const SOURCES: [&str; 6] = ["source", "src", "from", "old", "input", "original"];
const DESTINATIONS: [&str; 7] = [
    "destination",
    "dest",
    "dst",
    "target",
    "to",
    "output",
    "out",
];
/// These keys name the folder at which other paths start.
const BASES: [&str; 9] = [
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
const ASIDES: [&str; 10] = [
    "name", "json", "key", "field", "symbol", "node", "property", "url", "template", "schema",
];
/// Beside a path, these hold the document, whose own keys mean nothing here.
const CONTENTS: [&str; 8] = [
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
const JOB_KEYS: [&str; 5] = ["command", "operation", "action", "op", "mode"];

/// What a string among the inputs stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Role {
    File,
    Folder,
    Source,
    Destination,
    /// The new name of a file that stays in its folder.
    NewName,
    Base,
    Aside,
}

/// The paths that the call writes, moves or deletes. There are none for any other tool.
pub(super) fn written(tool: &str, input: &Value) -> Vec<String> {
    let Some(name) = name_words(tool) else {
        return Vec::new();
    };
    let Some(action) = job(&name, input).filter(|action| *action != Action::Reads) else {
        return Vec::new();
    };
    let is_about_files =
        name.len() == 1 || name.iter().any(|word| FILE_NOUNS.contains(&singular(word)));
    let mut call = Call {
        action,
        is_about_files,
        found: Vec::new(),
    };
    call.search(input, None);
    // One path among the inputs of `move_item` shows that its `source` or `to` is one too.
    if action != Action::Writes && !call.is_about_files && !call.found.is_empty() {
        call = Call {
            action,
            is_about_files: true,
            found: Vec::new(),
        };
        call.search(input, None);
    }
    let mut paths = call.written();
    if paths.is_empty() {
        for patch in ["patch", "diff", "input"]
            .iter()
            .filter_map(|key| input[key].as_str())
        {
            paths.extend(patched(patch).into_iter().chain(diffed(patch)));
        }
    }
    paths
}

/// The words of `TOOL` in `mcp__SERVER__TOOL`, or in Gemini CLI's `mcp_SERVER_TOOL`.
fn name_words(tool: &str) -> Option<Vec<String>> {
    let Some(rest) = tool.strip_prefix("mcp__") else {
        let rest = tool.strip_prefix("mcp_")?;
        return Some(words(
            rest.split_once('_').map_or(rest, |(_server, name)| name),
        ));
    };
    let name = rest.split_once("__").map_or(rest, |(_server, name)| name);
    // A gateway puts the name of the server behind it first, and that may hold a verb too.
    let own = name
        .rsplit("__")
        .map(words)
        .find(|words| action(words).is_some());
    Some(own.unwrap_or_else(|| words(name)))
}

/// The name decides, unless it is that of a tool for several jobs, such as `text_editor` or `filesystem`.
fn job(name: &[String], input: &Value) -> Option<Action> {
    let named = action(name);
    if named.is_some() && !name.iter().any(|word| word == "editor" || word == "tool") {
        return named;
    }
    let jobs = JOB_KEYS
        .iter()
        .filter_map(|key| input[key].as_str())
        .filter(|job| !job.contains(' '));
    jobs.filter_map(|job| action(&words(job))).max().or(named)
}

struct Call {
    action: Action,
    /// Whether the name says so. `move_file` does, and `move_issue` does not.
    is_about_files: bool,
    found: Vec<(Role, String)>,
}

/// What a key says of its value.
#[derive(Clone, Copy)]
struct Key {
    role: Role,
    /// A key such as `to` or `source` may as well hold an address or a cell's code.
    is_certain: bool,
}

impl Call {
    fn search(&mut self, value: &Value, key: Option<Key>) {
        match value {
            Value::String(text) => {
                if let Some(key) = key.filter(|key| key.is_certain || self.is_path(key.role, text))
                {
                    self.found
                        .extend(local_path(text).map(|path| (key.role, path)));
                }
            }
            Value::Array(items) => items.iter().for_each(|item| self.search(item, key)),
            Value::Object(fields) => self.search_fields(fields, key),
            _ => {}
        }
    }

    fn search_fields(&mut self, fields: &Map<String, Value>, outer: Option<Key>) {
        let has_path = fields.iter().any(|(name, value)| {
            value.is_string()
                && key_of(name).is_some_and(|key| key.is_certain && key.role == Role::File)
        });
        let start = self.found.len();
        for (name, value) in fields {
            let key = match (key_of(name), outer) {
                // `"files": {"src/a.rs": "..."}`
                (_, Some(outer)) if name.contains(['/', '\\', '.']) => {
                    self.search(&name.as_str().into(), Some(outer));
                    continue;
                }
                // `"source": {"path": "a"}`
                (Some(key), Some(outer)) if key.role == Role::File => Some(Key {
                    role: outer.role,
                    ..key
                }),
                (Some(key), _) => Some(key),
                (None, _) if has_path && CONTENTS.contains(&name.as_str()) => continue,
                (None, Some(_)) if name == "name" && !has_path => outer,
                (None, None)
                    if name == "name" && !has_path && self.is_about_files && has_folder(fields) =>
                {
                    Some(Key {
                        role: Role::File,
                        is_certain: true,
                    })
                }
                (None, _) => None,
            };
            self.search(value, key);
        }
        let own = self.found.split_off(start);
        self.found.extend(joined(&own, self.action));
    }

    /// Judges a value whose key leaves it open.
    fn is_path(&self, role: Role, text: &str) -> bool {
        let is_one_word = !text.contains(char::is_whitespace);
        match (self.action, role) {
            _ if text.starts_with("file://") => true,
            (Action::Writes, Role::Source | Role::NewName) => false,
            (Action::Writes, _) if self.is_about_files => {
                is_one_word && text.contains(['/', '\\', '.'])
            }
            _ if self.is_about_files => !text.contains('\n'),
            // `/docs/a` is as likely to be a route on a web site, so a file's extension is asked for.
            (Action::Writes, _) => {
                is_one_word && text.contains(['/', '\\']) && Path::new(text).extension().is_some()
            }
            _ => is_one_word && text.contains(['/', '\\']),
        }
    }

    fn written(&self) -> Vec<String> {
        let with = |roles: &[Role]| -> Vec<String> {
            self.found
                .iter()
                .filter(|(role, _)| roles.contains(role))
                .map(|(_, path)| path.clone())
                .collect()
        };
        let choices = if self.action == Action::Copies {
            [
                with(&[Role::Destination]),
                with(&[Role::File, Role::Folder]),
            ]
        } else {
            [
                with(&[Role::File, Role::Folder, Role::Source, Role::Destination]),
                with(&[Role::Aside]),
            ]
        };
        let paths = choices
            .into_iter()
            .find(|paths| !paths.is_empty())
            .unwrap_or_default();
        match with(&[Role::Base]).first() {
            Some(base) if paths.is_empty() && self.is_about_files => vec![base.clone()],
            Some(base) => paths.iter().map(|path| below(base, path)).collect(),
            None => paths,
        }
    }
}

/// Puts together the paths that one object gives in parts: a folder and a file's name, or a path and a new name.
fn joined(found: &[(Role, String)], action: Action) -> Vec<(Role, String)> {
    let first = |roles: &[Role]| {
        found
            .iter()
            .find(|(role, _)| roles.contains(role))
            .map(|(_, path)| path)
    };
    let (folder, file) = (first(&[Role::Folder]), first(&[Role::File]));
    let is_moved_into_folder = matches!(action, Action::Moves | Action::Copies)
        && first(&[Role::Destination, Role::NewName]).is_none();
    let mut whole = Vec::new();
    for (role, path) in found {
        match (role, folder) {
            (Role::Folder, _) if is_moved_into_folder => {
                whole.push((Role::Destination, path.clone()))
            }
            (Role::Folder, _) if file.is_some() => {}
            (Role::File, Some(folder)) if !is_moved_into_folder => {
                whole.push((Role::File, below(folder, path)));
                // More than a bare name may as well start at the working directory.
                if path.contains(['/', '\\']) {
                    whole.push((Role::File, path.clone()));
                }
            }
            (Role::NewName, _) => {
                let old = first(&[Role::File, Role::Source])
                    .map(|old| below(folder.map_or("", |f| f), old));
                let old = old.or(folder.cloned()).unwrap_or_default();
                let parent = match old.trim_end_matches(['/', '\\']).rsplit_once(['/', '\\']) {
                    Some((parent, _)) if !path.contains(['/', '\\']) => parent,
                    _ => "",
                };
                whole.push((Role::Destination, below(parent, path)));
            }
            _ => whole.push((*role, path.clone())),
        }
    }
    whole
}

fn has_folder(fields: &Map<String, Value>) -> bool {
    fields
        .keys()
        .any(|name| key_of(name).is_some_and(|key| key.role == Role::Folder))
}

fn key_of(name: &str) -> Option<Key> {
    let all = words(name);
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
        || DESTINATIONS.contains(&noun)
        || [
            "source", "src", "from", "cwd", "workdir", "root", "uri", "location",
        ]
        .contains(&noun)
        || (noun == "name" && (has(&["new"]) || has(&SOURCES)));
    if !could_be_path {
        return None;
    }
    let role = if has(&SOURCES) {
        Role::Source
    } else if has(&["new"]) && (noun == "name" || noun == "filename") {
        Role::NewName
    } else if has(&DESTINATIONS) || has(&["new"]) {
        Role::Destination
    } else if has(&BASES) && !has(&["file", "filename", "relative"]) {
        Role::Base
    } else if before.iter().any(|word| ASIDES.contains(word)) {
        Role::Aside
    } else if has(&FOLDER_NOUNS) {
        Role::Folder
    } else {
        Role::File
    };
    Some(Key {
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

fn below(folder: &str, path: &str) -> String {
    if path.starts_with('~') {
        return path.to_owned();
    }
    Path::new(folder).join(path).to_string_lossy().into_owned()
}

/// The files that a unified diff changes.
fn diffed(diff: &str) -> Vec<String> {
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
