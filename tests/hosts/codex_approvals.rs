//! hookwright's list of Codex's hooks and their approvals, held against Codex's own.

use std::collections::BTreeMap;

use crate::lab::Codex;
use crate::support::{Folder, Sandbox, Value, handlers, hooks, json};

#[rustfmt::skip]
const EVENTS: [&str; 14] = [
    "SessionStart", "SessionEnd", "UserPromptSubmit", "PreModelRequest", "PostModelRequest", "PreToolUse",
    "PermissionRequest", "PostToolUse", "PreCompact", "PostCompact", "SubagentStart", "SubagentStop", "Stop", "Interrupt",
];

fn items(list: &Value) -> &[Value] {
    list["hooks"].as_array().unwrap()
}

/// Each hook's status in Codex's words, by its command or its tool. Every hook in these tests has its own.
pub fn theirs(list: &Value) -> BTreeMap<String, String> {
    let status = |hook: &Value| {
        let name = hook["command"].as_str().or(hook["tool"].as_str()).unwrap();
        let status = if hook["enabled"] == true {
            hook["trustStatus"].as_str().unwrap()
        } else {
            "disabled"
        };
        (name.to_owned(), status.to_owned())
    };
    items(list).iter().map(status).collect()
}

/// The same from `hookwright list`, without the hooks that it says Codex does not take in.
pub fn ours(list: &Value, status: &Value) -> BTreeMap<String, String> {
    let is_unapproved = |hook: &Value| {
        let names_it = |found: &Value| found["rule"] == "unapproved" && found["hook"] == hook["id"];
        status["findings"].as_array().unwrap().iter().any(names_it)
    };
    // Codex runs a hook all the same whose text it then rejects, as it does that of `echo` on Stop.
    let has_only_bad_output = |hook: &Value| {
        let findings = status["findings"].as_array().unwrap().iter();
        let errors: Vec<_> = findings
            .filter(|found| found["hook"] == hook["id"] && found["severity"] == "error")
            .collect();
        !errors.is_empty() && errors.iter().all(|found| found["rule"] == "bad-output")
    };
    let verdict = |hook: &Value| {
        let state = match hook["state"].as_str().unwrap() {
            "broken" if has_only_bad_output(hook) => "works",
            state => state,
        };
        let status = match (state, hook["approval"].as_str(), is_unapproved(hook)) {
            ("disabled", ..) => "disabled",
            ("works", Some("given"), false) => "trusted",
            ("works", None, false) => "managed",
            (_, Some("missing"), true) => "untrusted",
            (_, Some("changed"), true) => "modified",
            _ => return None,
        };
        let name = hook["summary"]
            .as_str()
            .unwrap()
            .trim_start_matches("server ");
        Some((name.to_owned(), status.to_owned()))
    };
    items(list).iter().filter_map(verdict).collect()
}

/// Returns Codex's list. hookwright looks first, since listing makes Codex write.
#[track_caller]
fn assert_agree(sandbox: &Sandbox, counts: &[(&str, usize)]) -> Value {
    let before = sandbox.codex.snapshot();
    let [list, status] =
        ["list", "status"].map(|verb| sandbox.run(&[verb, "codex", "--format=json"]).json());
    before.assert_unchanged();
    let real = Codex(sandbox).list();
    assert_eq!(ours(&list, &status), theirs(&real));
    for (status, count) in counts {
        assert_eq!(
            theirs(&real).values().filter(|it| it == status).count(),
            *count,
            "{status}: {real:#}"
        );
    }
    real
}

pub fn approve_all(sandbox: &Sandbox, list: &Value) {
    for hook in items(list)
        .iter()
        .filter(|hook| hook["trustStatus"] == "untrusted")
    {
        sandbox.codex_approves(
            hook["key"].as_str().unwrap(),
            hook["currentHash"].as_str().unwrap(),
        );
    }
}

/// Every field that enters an approval, on every event.
fn every_field() -> Value {
    let group = |event: &str| {
        let command = |number: u32| format!("echo é {event} {number}");
        let own = [
            json!({"command": command(0), "timeout": 10, "additionalContextLimit": 7, "onFailure": "block"}),
            json!({"command": command(1), "async": true, "statusMessage": "s", "additionalContextLimit": 2500}),
            json!({"command": command(2), "commandWindows": "x", "timeout": 0, "onFailure": "continue", "note": 1}),
            json!({"type": "mcp_tool", "server": "server", "tool": event, "input": {"z": [1, 2.5], "a": "x"}}),
            json!({"type": "prompt", "prompt": event}),
        ];
        let mut group = handlers(event, own)["hooks"][event][0].take();
        group["matcher"] = "*".into();
        (event.to_owned(), json!([{"matcher": null}, group]))
    };
    json!({"hooks": EVENTS.into_iter().map(group).collect::<Value>()})
}

#[test]
fn settings_of_every_layer() {
    let sandbox = Sandbox::new();
    sandbox.codex_hooks(&every_field());
    sandbox.codex_config(
        "[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ntype = 'command'\ncommand = 'echo toml'",
    );
    sandbox.project.write_json(
        ".codex/hooks.json",
        &hooks("Stop", &["echo first", "echo second"]),
    );
    assert!(!theirs(&assert_agree(&sandbox, &[("untrusted", 53)])).contains_key("echo first"));

    sandbox.codex_trusts_project();
    approve_all(&sandbox, &assert_agree(&sandbox, &[("untrusted", 55)]));
    assert_agree(&sandbox, &[("trusted", 55)]);

    let mut edited = every_field();
    let stop = &mut edited["hooks"]["Stop"][1]["hooks"];
    stop[0]["timeout"] = 11.into();
    stop[1]["timeout"] = 600.into();
    stop[2]["commandWindows"] = "y".into();
    edited["hooks"]["PreToolUse"][1]["matcher"] = "Bash".into();
    sandbox.codex.write("hooks.json", edited.to_string());
    sandbox.project.write_json(
        ".codex/hooks.json",
        &hooks("Stop", &["echo new", "echo first", "echo second"]),
    );
    let config = sandbox.codex.read("config.toml").replace(
        "config.toml:stop:0:0\"]",
        "config.toml:stop:0:0\"]\nenabled = false",
    );
    sandbox.codex.write(
        "config.toml",
        format!("\u{feff}{}", config.replace('\n', "\r\n")),
    );
    assert_agree(
        &sandbox,
        &[("modified", 7), ("untrusted", 1), ("disabled", 1)],
    );
}

fn plugin(sandbox: &Sandbox, name: &str, declared: Option<Value>) -> Folder {
    let plugin = sandbox.codex_plugin(name, &hooks("Stop", &[&format!("echo {name} default")]));
    plugin.write_json("own.json", &hooks("Stop", &[&format!("echo {name} own")]));
    ["a/b", "a-b", "é"]
        .into_iter()
        .for_each(|name| drop(plugin.write(name, name)));
    declared.into_iter().for_each(|hooks| {
        drop(plugin.merge_json(".codex-plugin/plugin.json", &json!({"hooks": hooks})))
    });
    plugin
}

#[test]
fn plugins_and_their_manifests() {
    let sandbox = Sandbox::new();
    let inline = |name: &str| hooks("Stop", &[&format!("echo {name} inline")]);
    for (name, declared) in [
        ("path", json!("./own.json")),
        ("no-dot", json!("own.json")),
        ("inline", inline("inline")),
        ("inlines", json!([{}, inline("inlines")])),
        ("bare", inline("bare")["hooks"].take()),
        ("none", json!({})),
        ("empty", json!([])),
        ("mixed", json!(["./own.json", inline("mixed")])),
    ] {
        plugin(&sandbox, name, Some(declared));
    }
    let [edited, grown, cached, linked, marked, old] =
        ["edited", "grown", "cached", "linked", "marked", "old"]
            .map(|name| plugin(&sandbox, name, None));
    marked.write(
        "hooks/hooks.json",
        format!("\u{feff}{}", marked.read("hooks/hooks.json")),
    );
    let newer = Folder::new(old.with_file_name("1.10.0"));
    newer.write_json(
        ".claude-plugin/plugin.json",
        &json!({"name": "old", "version": "1.10.0"}),
    );
    newer.write_json("hooks/hooks.json", &hooks("Stop", &["echo newer"]));
    Codex(&sandbox).install_plugin("real", &hooks("Stop", &["echo real"]));

    approve_all(&sandbox, &assert_agree(&sandbox, &[("untrusted", 12)]));
    assert_agree(&sandbox, &[("trusted", 12)]);
    edited.write("a/b", "A/b");
    grown.folder("empty");
    cached.write("a/__pycache__/x.pyc", "");
    cached.chmod("a-b", 0o755);
    linked.symlink("link", "a-b");
    assert_agree(&sandbox, &[("trusted", 9), ("modified", 2)]);

    // An older approval covers the files that Codex has pinned, or else those that it next sees.
    let config = sandbox
        .codex
        .read("config.toml")
        .replace("trusted_content_hash", "# ");
    sandbox.codex.write("config.toml", config);
    assert_agree(&sandbox, &[("trusted", 9), ("modified", 2)]);
    sandbox.codex.remove(".hook-trust");
    assert_agree(&sandbox, &[("trusted", 11)]);
}
