//! The built-in jq against the real one: on every filter in the corpus, and on the idioms of hook scripts.

mod generate;
mod generated;

use std::collections::BTreeSet;

use crate::configs::configs;
use crate::support::{Sandbox, Value, feed, find_tool, json};

/// Each line is the flags, ` # `, and the filter.
const IDIOMS: &str = include_str!("idioms.txt");

fn inputs() -> [String; 3] {
    let deployments = json!([
        {"state": "ERROR", "created": 1_700_000_000, "url": "a.example"},
        {"state": "READY", "created": 1_700_000_060},
    ]);
    let full = json!({
        "tool_name": "Bash", "name": "n", "path": "/p", "worktree_path": "/w", "file_path": "a b.rs", "url": "u",
        "created": 1_700_000_000, "custom_instructions": "", "results": [3, 1, 2], "state": "READY",
        "tool_response": {"success": true}, "result": {"exit_code": 0}, "deployments": deployments,
        "tool_input": {
            "command": "git commit -m \"한글\"\n\tls 'x'", "file_path": "C:\\p\\x.report.md", "prompt": "p",
            "description": null, "subagent_type": "Explore",
        },
    });
    let sparse = json!({"tool_input": {"path": "/p"}, "results": [], "deployments": []});
    [full.to_string(), sparse.to_string(), "{}".to_owned()]
}

/// The first shell word of `text` without its quotes, and the rest.
fn first_word(text: &str) -> (String, &str) {
    let (mut word, mut quote, text) = (String::new(), None, text.trim_start());
    let mut chars = text.char_indices().peekable();
    while let Some((at, c)) = chars.next() {
        match (quote, c) {
            (None, ' ' | ')' | ';' | '|') => return (word, &text[at..]),
            (None, '\'' | '"') => quote = Some(c),
            (Some(open), _) if open == c => quote = None,
            (None, '\\') => word.extend(chars.next().map(|(_, next)| next)),
            (Some('"'), '\\') => word.push(
                chars
                    .next_if(|(_, next)| "\"\\$`".contains(*next))
                    .map_or(c, |(_, next)| next),
            ),
            _ => word.push(c),
        }
    }
    (word, "")
}

/// The flags and the filter of each call of jq in `script`, and in the scripts that it gives to `sh -c`.
fn calls_in(script: &str) -> Vec<Vec<String>> {
    let (own, inner) = script.split_once("sh -c ").unwrap_or((script, ""));
    let mut calls = Vec::new();
    for (at, name) in own.match_indices("jq ") {
        let (mut words, mut rest) = (Vec::<String>::new(), &script[at + name.len()..]);
        while words.last().is_none_or(|word| word.starts_with('-')) {
            let (word, after) = first_word(rest);
            words.push(word);
            rest = after;
        }
        calls.push(words);
    }
    if !inner.is_empty() {
        let (inner, after) = first_word(inner);
        calls.extend(calls_in(&inner).into_iter().chain(calls_in(after)));
    }
    calls
}

fn commands(value: &Value) -> Vec<&str> {
    match value {
        Value::Array(items) => items.iter().flat_map(commands).collect(),
        Value::Object(fields) => fields
            .values()
            .flat_map(commands)
            .chain(fields.get("command").and_then(Value::as_str))
            .collect(),
        _ => Vec::new(),
    }
}

/// Every call and input on which the two print or exit differently.
fn differences(calls: impl IntoIterator<Item = Vec<String>>, inputs: &[String]) -> Vec<String> {
    let (sandbox, real) = (
        Sandbox::new(),
        find_tool("jq").expect("the real jq: run `cargo xtask lab`"),
    );
    sandbox.project.write("two.json", "1 [2]\n");
    sandbox.project.write("filter.jq", "# a comment\n.name\n");
    let mut found = Vec::new();
    for args in calls {
        for input in inputs {
            let theirs = feed(sandbox.command(&real).args(&args), input);
            let ours = feed(sandbox.hookwright(&["jq"]).args(&args), input);
            if (ours.code, &ours.stdout) != (theirs.code, &theirs.stdout) {
                found.push(format!("{args:?}\nreal: {theirs:?}\nbuilt in: {ours:?}"));
            }
        }
    }
    found
}

#[test]
fn every_filter_in_the_corpus_agrees() {
    let mut calls = BTreeSet::new();
    for config in configs() {
        for command in commands(&serde_json::from_str(config["text"].as_str().unwrap()).unwrap()) {
            let found = calls_in(command);
            assert_eq!(found.len(), command.matches("jq ").count(), "{command}");
            calls.extend(found);
        }
    }
    assert_eq!(calls.len(), 37, "{calls:?}");
    let differences = differences(calls, &inputs());
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

#[test]
fn the_idioms_of_hook_scripts_agree() {
    let calls = IDIOMS.lines().map(|line| {
        let (flags, filter) = line.split_once(" # ").unwrap();
        let (before, after) = flags.split_once(" FILTER ").unwrap_or((flags, ""));
        let words = before
            .split_whitespace()
            .chain([filter])
            .chain(after.split_whitespace());
        words.map(str::to_owned).collect()
    });
    let differences = differences(calls, &inputs()[..1]);
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}
