//! The examples on the rules' pages are run, and the index of the rules is made from the roster.

use std::fs;
use std::path::Path;

use crate::rule_examples::{examples, set_up};
use crate::support::{Output, Sandbox, Value};

fn rules() -> Vec<Value> {
    Sandbox::new()
        .run(&["explain", "--format", "json"])
        .exits(0)
        .json()["rules"]
        .as_array()
        .unwrap()
        .clone()
}

fn run_for_json(sandbox: &Sandbox, arguments: &str) -> Output {
    let arguments: Vec<_> = arguments.split(' ').chain(["--format", "json"]).collect();
    sandbox.run(&arguments)
}

#[test]
fn each_bad_example_breaks_its_rule_and_the_good_one_does_not() {
    let mut wrong = Vec::new();
    for rule in rules() {
        let page = rule["page"].as_str().unwrap();
        let quoted_id = rule["rule"].to_string();
        for heading in ["## Symptom", "## Cause", "## Repair"] {
            assert!(page.contains(heading), "{quoted_id} lacks {heading}");
        }
        let (bad, good) = examples(page);
        // These examples need an exec bit, or hold a Unix home's path.
        if cfg!(windows) && (bad.contains("no exec bit") || page.contains("spelt out")) {
            continue;
        }
        let sandbox = Sandbox::new();
        let command = set_up(&sandbox, bad).unwrap_or("check");
        let before = run_for_json(&sandbox, command);
        let after = run_for_json(&sandbox, set_up(&sandbox, good).unwrap_or(command));
        if !before.stdout.contains(&quoted_id)
            || after.stdout.contains(&quoted_id)
            || after.code != 0
        {
            wrong.push(format!("{quoted_id}: {before:?}\n{after:?}"));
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
