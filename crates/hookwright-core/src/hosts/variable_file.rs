//! Reads and edits the variables in a host's settings or in a `.env` file.

use std::path::{Path, PathBuf};

use hookwright_syntax::document::{Document, Node};
use serde_json::json;

use crate::fs::{Files, ReadError, parse_document};
use crate::model::{Owner, VariableFile};

/// The file that bash reads before a command.
pub const BASH_START_UP: &str = "BASH_ENV";
/// The folder of the file that zsh reads before a command.
pub const ZSH_START_UP: &str = "ZDOTDIR";
pub const DOTENV: &str = ".env";
/// The key of the variables in a JSON file.
const VARIABLES_KEY: &str = "env";

/// Reads the variables called `names`.
pub(super) fn read(
    files: &Files,
    path: PathBuf,
    owner: Owner,
    names: &[&'static str],
) -> VariableFile {
    let all = all_variables(files, &path);
    let wanted = all.iter().flatten().filter_map(|(name, value)| {
        let name = names.iter().find(|wanted| *wanted == name)?;
        Some((*name, value.clone()))
    });
    VariableFile {
        variables: wanted.collect(),
        is_faulty: all.is_none(),
        is_for_project: false,
        path,
        owner,
    }
}

/// `None` for a file that is there and cannot be understood.
fn all_variables(files: &Files, path: &Path) -> Option<Vec<(String, String)>> {
    let bytes = match files.read(path) {
        Err(ReadError::Missing) => Default::default(),
        read => read.ok()?,
    };
    if !is_json(path) || bytes.trim_ascii().is_empty() {
        let assignments = str::from_utf8(&bytes).ok()?.lines().filter_map(assignment);
        return Some(
            assignments
                .map(|(name, value)| (name.into(), value.into()))
                .collect(),
        );
    }
    let document = files.document(path).ok()?;
    if document.syntax_error.is_some() {
        return None;
    }
    let members = document.get(VARIABLES_KEY).map_or(&[][..], Node::members);
    let variables = members.iter().map(|member| {
        let value = member.node.as_str().unwrap_or_default();
        (member.key.clone(), value.to_owned())
    });
    Some(variables.collect())
}

fn is_json(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension == "json")
}

/// The name and the value on a line of a `.env` file.
fn assignment(line: &str) -> Option<(&str, &str)> {
    let line = line.trim();
    let (name, value) = line
        .strip_prefix("export ")
        .unwrap_or(line)
        .split_once('=')?;
    Some((name.trim(), value.trim().trim_matches(['"', '\''])))
}

/// The file's bytes with this variable set. `None` if the file cannot be understood.
///
/// The value must hold no `"`, `$`, backslash or line break, for which `.env` files have no common escape.
pub fn with_variable(path: &Path, bytes: &[u8], name: &str, value: &str) -> Option<Vec<u8>> {
    if !is_json(path) {
        let mut text = lines_without(bytes, |known, _| known == name)?;
        let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
        if !text.is_empty() && !text.ends_with('\n') {
            text += newline;
        }
        return Some(format!("{text}{name}=\"{value}\"{newline}").into_bytes());
    }
    if bytes.trim_ascii().is_empty() {
        let settings = json!({VARIABLES_KEY: {name: value}});
        return Some(format!("{settings:#}\n").into_bytes());
    }
    let document = editable_json(path, bytes)?;
    let root = document.root.as_ref().filter(|root| root.is_object())?;
    let edit = match root.get(VARIABLES_KEY) {
        Some(object) if object.is_object() => document.set_member(object, name, value, ""),
        Some(_) => return None,
        None => document.add_member(root, VARIABLES_KEY, &json!({name: value}).to_string(), ""),
    };
    document.apply_edits(&[edit])
}

/// The file's bytes without the variables whose name and value `is_unwanted`. `None` if it has none, or cannot be understood.
pub fn without_variables(
    path: &Path,
    bytes: &[u8],
    is_unwanted: impl Fn(&str, &str) -> bool,
) -> Option<Vec<u8>> {
    if !is_json(path) {
        let text = lines_without(bytes, is_unwanted)?;
        return (text.as_bytes() != bytes).then(|| text.into_bytes());
    }
    let document = editable_json(path, bytes)?;
    let root = document.root.as_ref()?;
    let object = root.get(VARIABLES_KEY)?;
    let members = object.members();
    let unwanted = members
        .iter()
        .find(|member| is_unwanted(&member.key, member.node.as_str().unwrap_or_default()))?;
    let edit = if members.len() == 1 {
        document.remove_member(root, VARIABLES_KEY)
    } else {
        document.remove_member(object, &unwanted.key)
    };
    let shorter = document.apply_edits(&[edit?])?;
    Some(without_variables(path, &shorter, is_unwanted).unwrap_or(shorter))
}

fn editable_json(path: &Path, bytes: &[u8]) -> Option<Document> {
    let document = parse_document(path, bytes);
    document.syntax_error.is_none().then_some(document)
}

/// `None` unless the file is UTF-8, which is all that the hosts read there.
fn lines_without(bytes: &[u8], is_unwanted: impl Fn(&str, &str) -> bool) -> Option<String> {
    let text = str::from_utf8(bytes).ok()?;
    let lines = text.split_inclusive('\n');
    let kept = lines.filter(|line| !assignment(line).is_some_and(|(a, b)| is_unwanted(a, b)));
    Some(kept.collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_variable_is_added_and_removed_with_no_other_change() {
        for (name, before) in [
            (".env", "KEY=secret\r\n# why\r\n"),
            (".env", ""),
            ("settings.json", "{}"),
            ("settings.json", "\u{feff}{\r\n\t\"model\": \"a\"\r\n}\r\n"),
            (
                "settings.json",
                "{\n  \"env\": {\n    \"A\": \"1\"\n  }\n}\n",
            ),
        ] {
            let path = Path::new(name);
            let after = with_variable(path, before.as_bytes(), "NAME", "/a b").unwrap();
            assert!(String::from_utf8_lossy(&after).contains("\"/a b\""));
            let undone = without_variables(path, &after, |_, value| value == "/a b").unwrap();
            assert_eq!(String::from_utf8(undone).unwrap(), before);
        }
    }

    #[test]
    fn a_file_that_cannot_be_understood_is_not_edited() {
        for (name, bytes) in [
            (".env", &b"\xff\xfeA\0=\0"[..]),
            ("settings.json", b"{\"a\": "),
            ("settings.json", b"[]"),
            ("settings.json", b"{\"env\": 1}"),
        ] {
            assert_eq!(with_variable(Path::new(name), bytes, "NAME", "1"), None);
        }
    }
}
