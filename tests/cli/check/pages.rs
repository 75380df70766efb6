//! The examples on the rules' pages are run, and the index of the rules is made from the roster.

use std::fs;
use std::path::Path;

use crate::support::{Output, Sandbox, Value, json};

fn rules() -> Vec<Value> {
    Sandbox::new()
        .run(&["explain", "--format", "json"])
        .exits(0)
        .json()["rules"]
        .as_array()
        .unwrap()
        .clone()
}

/// Writes the files of an example and runs its commands, but for the last, which is returned.
fn play(sandbox: &Sandbox, example: &str) -> Option<String> {
    let (mut lines, mut file, mut pending) = (example.lines(), None, None::<String>);
    let place = |name: &str| {
        name.strip_prefix("~/")
            .map_or(sandbox.project.join(name), |name| sandbox.home.join(name))
    };
    while let Some(line) = lines.next() {
        if let Some(fence) = line.strip_prefix("```") {
            let block: Vec<_> = lines.by_ref().take_while(|line| *line != "```").collect();
            pending
                .take()
                .inspect(|command| drop(run(sandbox, command).exits(0)));
            if fence == "console" {
                for command in block {
                    pending
                        .replace(command.into())
                        .inspect(|earlier| drop(run(sandbox, earlier).exits(0)));
                }
                continue;
            }
            let (name, note): (&str, &str) = file.take().unwrap();
            let mut text = block.join("\n") + "\n";
            for (sign, from, to) in [
                ("CRLF", "\n", "\r\n"),
                ("spelt out", "~", sandbox.home.as_str()),
            ] {
                text = if note.contains(sign) {
                    text.replace(from, to)
                } else {
                    text
                };
            }
            let path = sandbox.root.script(
                place(name),
                if note.contains("byte-order") {
                    "\u{feff}"
                } else {
                    ""
                }
                .to_owned()
                    + &text,
            );
            sandbox.root.chmod(
                path,
                if note.contains("no exec bit") {
                    0o644
                } else {
                    0o755
                },
            );
        } else if let Some((name, note)) =
            line.strip_prefix('`').and_then(|rest| rest.split_once('`'))
        {
            if note == " is deleted." {
                sandbox.root.remove(place(name))
            } else {
                file = Some((name, note))
            }
        }
    }
    pending
}

fn run(sandbox: &Sandbox, command: &str) -> Output {
    sandbox.run(
        &command
            .split(' ')
            .skip(2)
            .chain(["--format", "json"])
            .collect::<Vec<_>>(),
    )
}

#[test]
fn each_bad_example_breaks_its_rule_and_the_good_one_does_not() {
    let mut wrong = Vec::new();
    for rule in rules() {
        let (sandbox, page, id) = (
            Sandbox::new(),
            rule["page"].as_str().unwrap(),
            rule["rule"].to_string(),
        );
        let (bad, good) = page
            .split_once("## Bad example")
            .unwrap()
            .1
            .split_once("## Good example")
            .unwrap();
        assert!(
            ["## Symptom", "## Cause", "## Repair"]
                .iter()
                .all(|heading| page.contains(heading)),
            "{id}"
        );
        if bad.contains("`hooks/hooks.json`") {
            sandbox
                .project
                .write_json(".claude-plugin/plugin.json", &json!({"name": "demo"}));
        }
        let command = play(&sandbox, bad).unwrap_or("$ hookwright check".into());
        let before = run(&sandbox, &command);
        let after = run(&sandbox, &play(&sandbox, good).unwrap_or(command));
        if !before.stdout.contains(&id) || after.stdout.contains(&id) || after.code != 0 {
            wrong.push(format!("{id}: {before:?}\n{after:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// `HOOKWRIGHT_BLESS=1` writes it.
#[test]
fn the_index_is_that_of_the_roster() {
    let row = |rule: &Value| {
        let [id, severity, summary] =
            ["rule", "severity", "summary"].map(|key| rule[key].as_str().unwrap());
        format!(
            "| [`{id}`](rules/{id}.md) | {severity} | {} |\n",
            summary.replace('|', "\\|")
        )
    };
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/rules.md");
    let (text, head) = (
        fs::read_to_string(&path).unwrap(),
        "| Rule | Usual severity | What is wrong |\n|---|---|---|\n",
    );
    let expected = format!(
        "{}{head}{}",
        text.split_once(head).unwrap().0,
        rules().iter().map(row).collect::<String>()
    );
    if std::env::var_os("HOOKWRIGHT_BLESS").is_some() {
        fs::write(&path, &expected).unwrap();
    }
    assert_eq!(fs::read_to_string(path).unwrap(), expected);
}
