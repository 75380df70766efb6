//! The bad example of each rule's page: what is said of it, and what its repair makes of it.

use super::recording::Recording;
use crate::rule_examples::{examples, set_up};
use crate::support::Sandbox;

fn assert_page(test: &str) {
    let rule = test.replace('_', "-");
    let sandbox = Sandbox::new();
    sandbox.project.folder(".git");
    let path = format!("{}/docs/rules/{rule}.md", env!("CARGO_MANIFEST_DIR"));
    let page = std::fs::read_to_string(path).unwrap();
    let (example, _) = examples(&page);
    let command = set_up(&sandbox, example).unwrap_or("check");

    let mut recording = Recording::new(&sandbox);
    if !command.starts_with("check") {
        recording.hide_durations();
    }
    if example.contains("spelt out") {
        // How the snippet is cut and underlined depends on the length of the home's path.
        recording.hide(r"(?m)^([ 0-9]+\|) .+$", "$1 [SNIPPET]");
    }
    let report = recording.text_and_json(command).prints(&rule).json();
    let is_check = command.starts_with("check");
    if is_check {
        recording.sarif(command);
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

// The examples that are for Unix only need an exec bit, or show where a Unix machine keeps its files.
pages! {
    backslash_path,
    bad_output,
    crlf,
    dead_interpreter,
    dead_matcher,
    #[cfg(unix)]
    disabled_hook,
    duplicate_hook,
    encoding,
    #[cfg(unix)]
    failing_hook,
    fallback_chain,
    foreign_wrapper,
    hangs,
    ignored_field,
    invalid_entry,
    invalid_json,
    lost_exit_code,
    lost_refusal,
    missing_import,
    missing_script,
    missing_tool,
    #[cfg(unix)]
    not_executable,
    not_portable,
    other_host,
    #[cfg(unix)]
    outdated_repair,
    phantom_input,
    python_encoding,
    recursive_script,
    relative_path,
    slow_start,
    #[cfg(unix)]
    stale_launcher,
    stop_loop,
    syntax_error,
    timeout_unit,
    #[cfg(unix)]
    unapproved,
    unknown_event,
    unquoted_path,
    unread_file,
    untranslated,
    unused_waiver,
    wrong_shell,
}
