//! `hookwright` in a terminal, above all with no arguments.

use super::laptop::laptop;
use crate::support::{PRODUCT, Sandbox, feed, find_tool};

/// Types `answer` ahead, and returns all that the terminal showed.
fn in_terminal(sandbox: &Sandbox, arguments: &str, answer: &str) -> String {
    let mut script = sandbox.command(find_tool("script").unwrap());
    let command = format!("exec \"$PRODUCT\" {arguments}");
    script.args(["--quiet", "--command", &command, "/dev/null"]);
    script.env("PRODUCT", PRODUCT).env("NO_COLOR", "1");
    feed(&mut script, answer).stdout.replace("\r\n", "\n")
}

fn first_run(sandbox: &Sandbox, answer: &str) -> String {
    in_terminal(sandbox, "", answer)
}

#[test]
fn snippets_fit_the_terminal_but_for_paths_and_commands() {
    let shown = in_terminal(&laptop(), "status --verbose", "");
    let fits = |line: &str| {
        line.len() <= 80 || line.contains("/hookwright-") || line.contains("hookwright disable")
    };
    assert!(shown.lines().all(fits), "{shown}");
    assert!(shown.contains("sudo apt install shellcheck\n"), "{shown}");
}

#[test]
fn one_yes_repairs_installs_healing_and_puts_it_on_path() {
    let sandbox = laptop();
    let shown = first_run(&sandbox, "y\n");
    let [before, after] = shown.split("[y/N]").collect::<Vec<_>>()[..] else {
        panic!("not exactly one question in\n{shown}");
    };
    assert!(
        before.contains("3 guards let everything through"),
        "{shown}"
    );
    assert!(after.contains("3 guards are now active"), "{shown}");

    let in_new_terminal = ". ~/.profile; hookwright status --format json";
    let status = feed(&mut sandbox.sh(in_new_terminal), "").json();
    assert_eq!(status["healing"]["claude"], "not-fired");
    assert_eq!(status["summary"]["broken"], 0);
}

#[test]
fn any_other_answer_changes_nothing() {
    let sandbox = laptop();
    let before = sandbox.root.snapshot();
    assert!(first_run(&sandbox, "\n").contains("Nothing was changed."));
    before.assert_unchanged();
}

#[test]
fn with_nothing_left_to_do_it_asks_nothing() {
    let mut sandbox = laptop();
    sandbox.run(&["install", "--path"]);
    let path = [sandbox.bin.to_path_buf(), sandbox.home.join(".local/bin")];
    sandbox.set_env("PATH", std::env::join_paths(path).unwrap());
    let shown = first_run(&sandbox, "");
    assert!(
        shown.contains("2 hooks do not work") && !shown.contains("[y/N]"),
        "{shown}"
    );
}
