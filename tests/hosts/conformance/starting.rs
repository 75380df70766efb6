//! Payloads, shells, placeholders and variables: each hook writes down what it was given.

use std::collections::BTreeMap;

use super::Host;
use super::rows::EVENTS;
use crate::lab::{Codex, Copilot, Gemini, Model};
use crate::support::{Folder, Sandbox, Value, handlers, json};

#[rustfmt::skip]
const WORDS: [&str; 17] = [
    "${CLAUDE_PLUGIN_ROOT}", "'${CLAUDE_PLUGIN_ROOT}'", "\"$CLAUDE_PLUGIN_ROOT\"", "'${PLUGIN_ROOT}'", "\"${PLUGIN_ROOT:-x}\"",
    "\"$CLAUDE_PROJECT_DIR\"", "'${CLAUDE_PROJECT_DIR}'", "$GEMINI_PROJECT_DIR", "\"${GEMINI_PROJECT_DIR}\"", "\"$GEMINI_CWD\"",
    "'${extensionPath}${/}x'", "'$HOME'", "'${UNSET:-default}'", "~", "\"$PWD\"", "\"${BASH_VERSION:+bash}\"", "\"$OWN\"",
];

/// `fire` reaches all of these but the last two by the names that the other hosts have for them.
#[rustfmt::skip]
const COPILOT_EVENTS: [&str; 8] = [
    "preToolUse", "postToolUse", "userPromptSubmitted", "agentStop", "sessionStart", "sessionEnd", "PermissionRequest",
    "userPromptTransformed",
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
    let mut all: Vec<_> = shell.chain(exec).collect();
    if host == Host::Copilot {
        all.extend(copilot_handlers(out, owner));
    }
    let mut hooks = handlers(before, all);
    if owner != "project" {
        return hooks;
    }
    let other_spellings = if host == Host::Copilot {
        &COPILOT_EVENTS[..]
    } else {
        &[]
    };
    let usual = EVENTS.into_iter().chain(["SessionEnd"]);
    for event in usual
        .map(|event| host.event(event))
        .chain(other_spellings.iter().copied())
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

/// What only Copilot CLI has: `exec`, `cwd`, placeholders in `env`, and its own variables.
fn copilot_handlers(out: &str, owner: &str) -> Vec<Value> {
    let notes = |name: &str, words: &str| format!("printf '[%s]' {words} >{out}/{owner}-{name}");
    let args = json!([
        "-c",
        notes("exec", "\"$PWD\" \"$@\""),
        "sh",
        "${CLAUDE_PROJECT_DIR}",
        "${PLUGIN_ROOT}",
        "${HOME}"
    ]);
    let own = r#""$0" "$COPILOT_CLI" "$COPILOT_HOOK_DIR" "$COPILOT_PLUGIN_ROOT" '${COPILOT_PROJECT_DIR}' '${COPILOT_PLUGIN_ROOT}'"#;
    vec![
        json!({"exec": "sh", "args": args}),
        json!({"exec": "./program.sh"}),
        json!({"bash": "./no-exec-bit.sh"}),
        json!({"bash": notes("cwd", "\"$PWD\""), "cwd": ".github"}),
        json!({"bash": notes("env", "\"$OWN\""), "env": {"OWN": "${CLAUDE_PROJECT_DIR} $HOME"}}),
        json!({"bash": notes("own", own), "command": notes("unused", "x")}),
    ]
}

/// The scripts that [`copilot_handlers`] name.
fn write_scripts(folder: &Folder, out: &Folder, owner: &str) {
    let script = |name| format!("#!/bin/sh\necho ran >{}/{owner}-{name}\n", out.as_str());
    folder.script("program.sh", script("program"));
    folder.remove("no-exec-bit.sh");
    folder.write("no-exec-bit.sh", script("no-exec-bit"));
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
        Host::Copilot => Copilot(&sandbox).install_plugin("words", &of_plugin),
    };
    host.declare(&sandbox, &hooks(host, &out, "project"));
    let lay_out_scripts = || {
        write_scripts(&plugin, &out, "plugin");
        write_scripts(&sandbox.project, &out, "project");
    };
    if host == Host::Copilot {
        lay_out_scripts();
    }
    let session = host.turn(&sandbox, &Model::runs("echo hello"));
    let real = take(&out);
    assert!(real.len() > 2 * WORDS.len(), "{real:?} in {session:?}");

    if host == Host::Copilot {
        lay_out_scripts();
        for event in &COPILOT_EVENTS[6..] {
            host.fire(&sandbox, event, ".", &[]);
        }
    }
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

#[test]
fn copilot_starts_hooks_as_fire_does() {
    assert_same_start(Host::Copilot);
}
