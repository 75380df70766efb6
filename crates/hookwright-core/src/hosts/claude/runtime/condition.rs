//! A hook's `if`: one permission rule, such as `Bash(git *)` or `Write(*.ts)`.

use std::path::Path;

use hookwright_syntax::shell;
use ignore::gitignore::GitignoreBuilder;
use serde_json::Value;

use crate::hosts::runtime::SessionDirs;

/// Programs that start the command in their arguments.
const WRAPPERS: [&str; 8] = [
    "timeout", "time", "nice", "nohup", "stdbuf", "sudo", "env", "xargs",
];

pub(super) fn rule_matches(rule: &str, payload: &Value, dirs: &SessionDirs) -> bool {
    let (tool, pattern) = rule
        .strip_suffix(')')
        .and_then(|rule| rule.split_once('('))
        .unwrap_or((rule, ""));
    let name = &payload["tool_name"];
    let input = &payload["tool_input"];
    if name != tool && !(tool == "Task" && name == "Agent") {
        return false;
    }
    let field = |keys: &[&str]| keys.iter().find_map(|key| input[key].as_str());
    if matches!(pattern, "" | "*") {
        true
    } else if let Some(command) = field(&["command"]) {
        command_matches(pattern, command)
    } else if let Some(path) = field(&["file_path", "notebook_path"]) {
        path_matches(pattern, &dirs.project.join(path), dirs)
    } else if let Some((domain, url)) = pattern.strip_prefix("domain:").zip(field(&["url"])) {
        url.split('/')
            .nth(2)
            .and_then(|site| site.split(':').next())
            .is_some_and(|site| wildcard_matches(domain, site))
    } else {
        field(&["subagent_type", "skill", "pattern", "query"])
            .is_some_and(|text| wildcard_matches(pattern, text))
    }
}

/// Any one simple command may match. The host runs the hook when it cannot tell.
fn command_matches(pattern: &str, command: &str) -> bool {
    let pattern = pattern
        .strip_suffix(":*")
        .map_or(pattern.into(), |prefix| format!("{prefix} *"));
    let parsed = shell::parse(command);
    let Ok(root) = &parsed.root else { return true };
    let is_one_program = pattern
        .strip_suffix(" *")
        .is_some_and(|program| !program.contains(' '));
    root.calls().iter().any(|call| {
        let is_computed = call.words.iter().any(|word| word.literal().is_none());
        let is_unknown = call
            .words
            .first()
            .is_some_and(|word| word.literal().is_none());
        let spell = |word: &shell::Word| {
            word.literal()
                .as_deref()
                .or(command.get(word.span.clone()))
                .map(String::from)
        };
        let words: Vec<_> = call.words.iter().filter_map(spell).collect();
        let is_wrapped = words
            .first()
            .is_some_and(|word| WRAPPERS.contains(&word.as_str()));
        let mut tails =
            (0..if is_wrapped { words.len() } else { 1 }).map(|start| words[start..].join(" "));
        is_unknown
            || (is_computed && !is_one_program)
            || tails.any(|text| {
                wildcard_matches(&pattern, &text) || pattern.strip_suffix(" *") == Some(&text)
            })
    })
}

/// Whether `text` is `pattern` with any text for each `*`.
fn wildcard_matches(pattern: &str, text: &str) -> bool {
    let Some((first, rest)) = pattern.split_once('*') else {
        return pattern == text;
    };
    let (middle, last) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = text
        .strip_prefix(first)
        .and_then(|text| text.strip_suffix(last));
    between
        .and_then(|text| {
            middle
                .split('*')
                .try_fold(text, |text, part| Some(text.split_once(part)?.1))
        })
        .is_some()
}

/// A pattern as in `.gitignore`, from the project; after `//` from the root, and after `~/` from the home.
fn path_matches(pattern: &str, path: &Path, dirs: &SessionDirs) -> bool {
    let (base, pattern) = match pattern.as_bytes() {
        [b'/', b'/', ..] => (path.ancestors().last().unwrap_or(path), &pattern[1..]),
        [b'~', b'/', ..] => (dirs.home.as_path(), &pattern[1..]),
        _ => (dirs.project.as_path(), pattern.trim_start_matches("./")),
    };
    let mut builder = GitignoreBuilder::new("");
    let rules = builder
        .add_line(None, pattern)
        .and_then(|builder| builder.build());
    let within = rules.ok().zip(path.strip_prefix(base).ok());
    within.is_some_and(|(rules, path)| rules.matched_path_or_any_parents(path, false).is_ignore())
}
