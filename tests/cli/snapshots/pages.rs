//! The bad example of each rule's page: what is said of it, and what its repair makes of it.

use super::recording::Recording;
use crate::support::{Sandbox, json};

/// Writes the files of an example and runs its commands, but for the last, whose arguments are returned.
fn set_up(sandbox: &Sandbox, example: &str) -> String {
    if example.contains("`hooks/hooks.json`") {
        sandbox
            .project
            .write_json(".claude-plugin/plugin.json", &json!({"name": "demo"}));
    }
    let mut lines = example.lines();
    let mut caption = None;
    let mut command: Option<&str> = None;
    while let Some(line) = lines.next() {
        let Some(language) = line.strip_prefix("```") else {
            if let Some(rest) = line.strip_prefix('`') {
                caption = rest.split_once('`');
            }
            continue;
        };
        let block: Vec<_> = lines.by_ref().take_while(|line| *line != "```").collect();
        if let Some(earlier) = command.take() {
            sandbox
                .run(&earlier.split(' ').collect::<Vec<_>>())
                .exits(0);
        }
        if language == "console" {
            assert_eq!(block.len(), 1, "one command to a block");
            command = block[0].strip_prefix("$ hookwright ");
        } else {
            let (name, note) = caption.take().unwrap();
            write_file(sandbox, name, note, block.join("\n") + "\n");
        }
    }
    command.unwrap_or("check").to_owned()
}

/// `note` is the rest of the file's caption, such as ", with CRLF line ends:".
fn write_file(sandbox: &Sandbox, name: &str, note: &str, mut text: String) {
    if note.contains("CRLF") {
        text = text.replace('\n', "\r\n");
    }
    if note.contains("spelt out") {
        text = text.replace('~', sandbox.home.as_str());
    }
    if note.contains("byte-order") {
        text.insert(0, '\u{feff}');
    }
    let (folder, name) = match name.strip_prefix("~/") {
        Some(name) => (&sandbox.home, name),
        None => (&sandbox.project, name),
    };
    folder.write(name, text);
    folder.chmod(
        name,
        if note.contains("no exec bit") {
            0o644
        } else {
            0o755
        },
    );
}

fn assert_page(test: &str) {
    let rule = test.replace('_', "-");
    let sandbox = Sandbox::new();
    sandbox.project.folder(".git");
    let path = format!("{}/docs/rules/{rule}.md", env!("CARGO_MANIFEST_DIR"));
    let page = std::fs::read_to_string(path).unwrap();
    let example = page
        .split_once("## Bad example")
        .unwrap()
        .1
        .split_once("## Good example")
        .unwrap()
        .0;
    let command = set_up(&sandbox, example);

    let mut recording = Recording::new(&sandbox);
    if !command.starts_with("check") {
        recording.hide_durations();
    }
    if example.contains("spelt out") {
        // How the snippet is cut and underlined depends on the length of the home's path.
        recording.hide(r"(?m)^([ 0-9]+\|) .+$", "$1 [SNIPPET]");
    }
    let report = recording.text_and_json(&command).prints(&rule).json();
    let is_check = command.starts_with("check");
    if is_check {
        recording.sarif(&command);
    }
    let mut findings = report["findings"].as_array().into_iter().flatten();
    if findings.any(|finding| finding["repairable"] == true) {
        let repair = if is_check {
            format!("{command} --fix --unsafe-fixes")
        } else {
            format!("patch --rule {rule}")
        };
        recording.run_and_show_files(&repair);
    }
    recording.assert_matches(&format!("rule-{rule}"));
}

macro_rules! pages {
    ($($(#[$gate:meta])* $rule:ident,)*) => {
        $(#[test] $(#[$gate])* fn $rule() { assert_page(stringify!($rule)) })*

        #[test]
        fn every_rule_is_listed_here() {
            let list = Sandbox::new().run(&["explain", "--format", "json"]).json();
            for rule in list["rules"].as_array().unwrap() {
                let test = rule["rule"].as_str().unwrap().replace('-', "_");
                assert!([$(stringify!($rule)),*].contains(&test.as_str()), "add {test} to `pages!`");
            }
        }
    };
}

// The examples that are for Unix only need an exec bit, run a hook in `sh`, or judge the machine itself.
pages! {
    backslash_path,
    bad_output,
    crlf,
    dead_interpreter,
    dead_matcher,
    disabled_hook,
    duplicate_hook,
    encoding,
    fallback_chain,
    foreign_wrapper,
    hangs,
    ignored_field,
    invalid_entry,
    invalid_json,
    lost_exit_code,
    missing_script,
    missing_tool,
    #[cfg(unix)]
    not_executable,
    other_host,
    outdated_repair,
    phantom_input,
    python_encoding,
    recursive_script,
    relative_path,
    stale_launcher,
    stop_loop,
    timeout_unit,
    unapproved,
    unknown_event,
    unquoted_path,
    unread_file,
    unused_waiver,
    wrong_shell,
}
