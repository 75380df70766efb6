//! What a release has stored opens whole in every later one. Never edit `version-1.json`: add a file beside it.
#![cfg(unix)]

mod folders;
mod heal_result;
mod ports;
mod seen_hooks;
mod this_machine;
mod trace;

use std::time::{SystemTime, UNIX_EPOCH};

use hookwright_run::state::file_name_for;

use crate::support::{PRODUCT, Sandbox, Value, feed, json, labels};

fn lay_out(sandbox: &Sandbox, part: &str) {
    let stored: Value = serde_json::from_str(include_str!("version-1.json")).unwrap();
    let now = SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .unwrap()
        .as_secs()
        .to_string();
    let folders = [
        "",
        sandbox.claude.as_str(),
        "",
        sandbox.codex.as_str(),
        sandbox.home.as_str(),
    ];
    let list = file_name_for(&folders.join("\n")) + ".list";
    for (name, text) in stored[part].as_object().unwrap() {
        let values = [
            ("{{home}}", sandbox.home.as_str()),
            ("{{path}}", sandbox.bin.as_str()),
            ("{{now}}", &now),
        ];
        let text = values
            .iter()
            .fold(text.as_str().unwrap().to_owned(), |text, (from, to)| {
                text.replace(from, to)
            });
        sandbox.home.write(name.replace("{{list}}", &list), text);
    }
}

fn installed() -> Sandbox {
    let sandbox = Sandbox::with_home("jo");
    lay_out(&sandbox, "installed");
    for folder in [
        ".hookwright",
        ".claude/hookwright",
        ".codex/hookwright",
        ".gemini/hookwright",
    ] {
        sandbox
            .home
            .symlink(format!("{folder}/bin/hookwright"), PRODUCT);
    }
    sandbox
}

#[test]
fn the_state_folder_opens_whole() {
    let sandbox = installed();
    let status = sandbox.status();
    assert_eq!(
        json!([
            status["notices"],
            status["heals"][0]["trigger"],
            status["healing"]["claude"]
        ]),
        json!([[], "session-start", "working"])
    );
    assert_eq!(
        json!([
            status["failures"][0]["command"],
            status["summary"]["disabled"]
        ]),
        json!(["/no/such/script", 1])
    );
    assert!(
        labels(&status)
            .iter()
            .all(|label| ["off missing-tool", "error unapproved"].contains(&&**label)),
        "{status:#}"
    );

    // The user's choices still hold for an update.
    let (file, repaired) = (
        ".claude/plugins/cache/m/p/1/hooks/hooks.json",
        sandbox.listed(),
    );
    let update = Sandbox::new();
    lay_out(&update, "original");
    sandbox.home.write(file, update.home.read(file));
    assert_eq!(sandbox.run(&["heal", "--changed-only"]).exits(0).stderr, "");
    let states = |hooks: Vec<Value>| {
        hooks
            .iter()
            .map(|hook| json!([hook["id"], hook["state"]]))
            .collect::<Vec<_>>()
    };
    assert_eq!(states(sandbox.listed()), states(repaired));
}

#[test]
fn its_journal_undoes_everything() {
    let sandbox = installed();
    sandbox.run(&["uninstall"]).exits(0);
    sandbox.home.remove(".hookwright");
    let undone = sandbox.home.snapshot();
    sandbox.home.remove("");
    lay_out(&sandbox, "original");
    undone.assert_unchanged();
}

#[test]
fn its_entries_still_run() {
    let sandbox = installed();
    let plugin = sandbox
        .home
        .read_json(".claude/plugins/cache/m/p/1/hooks/hooks.json");
    for (at, printed) in [(0, "claude "), (1, "")] {
        let handler = &plugin["hooks"]["Stop"][0]["hooks"][at];
        let args: Vec<String> = serde_json::from_value(handler["args"].clone()).unwrap();
        let stdout = feed(
            sandbox
                .command(handler["command"].as_str().unwrap())
                .args(args),
            "{}",
        )
        .exits(0)
        .stdout;
        assert!(
            stdout.starts_with(printed) && stdout.is_empty() == printed.is_empty(),
            "{stdout}"
        );
    }
    sandbox.stand_in("no-such-tool");
    for (file, event, printed) in [
        (".codex/hooks.json", "Stop", "<a b>"),
        (".gemini/settings.json", "AfterAgent", "<d>"),
    ] {
        let line = sandbox.home.read_json(file)["hooks"][event][0]["hooks"][0]["command"].clone();
        feed(
            sandbox.command("bash").args(["-c", line.as_str().unwrap()]),
            "{}",
        )
        .exits(0)
        .prints(printed);
    }
}
