//! Payloads, shells, placeholders and variables: each hook writes down what it was given.

use std::collections::BTreeMap;

use super::Host;
use super::rows::EVENTS;
use crate::lab::{Codex, Gemini, Model};
use crate::support::{Folder, Sandbox, Value, handlers, json};

#[rustfmt::skip]
const WORDS: [&str; 17] = [
    "${CLAUDE_PLUGIN_ROOT}", "'${CLAUDE_PLUGIN_ROOT}'", "\"$CLAUDE_PLUGIN_ROOT\"", "'${PLUGIN_ROOT}'", "\"${PLUGIN_ROOT:-x}\"",
    "\"$CLAUDE_PROJECT_DIR\"", "'${CLAUDE_PROJECT_DIR}'", "$GEMINI_PROJECT_DIR", "\"${GEMINI_PROJECT_DIR}\"", "\"$GEMINI_CWD\"",
    "'${extensionPath}${/}x'", "'$HOME'", "'${UNSET:-default}'", "~", "\"$PWD\"", "\"${BASH_VERSION:+bash}\"", "\"$OWN\"",
];

/// A value with each leaf replaced by its type.
fn shape(value: &Value) -> Value {
    match value {
        Value::Object(fields) => fields
            .iter()
            .map(|(key, value)| (key.clone(), shape(value)))
            .collect(),
        Value::Array(_) => "list".into(),
        Value::String(_) => "text".into(),
        Value::Number(_) => "number".into(),
        Value::Bool(_) => "switch".into(),
        Value::Null => Value::Null,
    }
}

/// Hooks that write their words, and in the project also their payloads, to files whose names start with `owner`.
fn hooks(host: Host, out: &Folder, owner: &str) -> Value {
    let (out, before) = (out.as_str(), host.event("PreToolUse"));
    let shell = WORDS.iter().enumerate().map(|(index, word)| {
        json!({"command": format!("printf '[%s]' {word} >{out}/{owner}-{index}"), "env": {"OWN": "own"}})
    });
    let script = format!("printf '[%s]' \"$@\" >{out}/{owner}-exec");
    let args = json!([
        "-c",
        script,
        "sh",
        "${CLAUDE_PROJECT_DIR}",
        "$CLAUDE_PROJECT_DIR",
        "${HOME}",
        "~"
    ]);
    let exec = (host == Host::Claude).then(|| json!({"command": "sh", "args": args}));
    let mut hooks = handlers(before, shell.chain(exec));
    if owner != "project" {
        return hooks;
    }
    for event in EVENTS
        .into_iter()
        .chain(["SessionEnd"])
        .map(|event| host.event(event))
    {
        let group =
            json!({"hooks": [{"type": "command", "command": format!("cat >{out}/{event}.json")}]});
        let groups = hooks["hooks"]
            .as_object_mut()
            .unwrap()
            .entry(event)
            .or_insert(json!([]));
        groups.as_array_mut().unwrap().push(group);
    }
    hooks
}

fn take(out: &Folder) -> BTreeMap<String, Value> {
    let names = out
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let read = |name: String| {
        let text = out.read(&name);
        out.remove(&name);
        let value = match serde_json::from_str::<Value>(&text) {
            Ok(payload) => {
                json!({"shape": shape(&payload), "newlines": text.matches('\n').count()})
            }
            Err(_) => text.into(),
        };
        (name, value)
    };
    names.collect::<Vec<_>>().into_iter().map(read).collect()
}

fn assert_same_start(host: Host) {
    let mut sandbox = Sandbox::new();
    sandbox.project = sandbox.root.folder("my project");
    let out = sandbox.root.folder("out");
    let of_plugin = hooks(host, &out, "plugin");
    let plugin = match host {
        Host::Claude => sandbox.claude_plugin("words", &of_plugin),
        Host::Codex => Codex(&sandbox).install_plugin("words", &of_plugin),
        Host::Gemini => Gemini(&sandbox).install_extension("words", &of_plugin),
    };
    host.declare(&sandbox, &hooks(host, &out, "project"));
    let session = host.turn(&sandbox, &Model::runs("echo hello"));
    let real = take(&out);
    assert!(real.len() > 2 * WORDS.len(), "{real:?} in {session:?}");

    host.fire(&sandbox, host.event("PreToolUse"), plugin.as_str(), &[]);
    let events = EVENTS
        .into_iter()
        .chain(["SessionEnd"])
        .map(|event| host.event(event));
    events.for_each(|event| drop(host.fire(&sandbox, event, ".", &[])));
    let ours = take(&out);
    let differing = real
        .keys()
        .chain(ours.keys().filter(|name| !real.contains_key(*name)))
        .filter(|name| real.get(*name) != ours.get(*name));
    let show = |found: Option<&Value>| found.map_or("nothing".into(), Value::to_string);
    let differing: Vec<_> = differing
        .map(|name| {
            format!(
                "{name}\n  host {}\n  fire {}",
                show(real.get(name)),
                show(ours.get(name))
            )
        })
        .collect();
    assert!(differing.is_empty(), "{}", differing.join("\n"));
}

#[test]
fn claude_starts_hooks_as_fire_does() {
    assert_same_start(Host::Claude);
}

#[test]
fn codex_starts_hooks_as_fire_does() {
    assert_same_start(Host::Codex);
}

#[test]
fn gemini_starts_hooks_as_fire_does() {
    assert_same_start(Host::Gemini);
}
