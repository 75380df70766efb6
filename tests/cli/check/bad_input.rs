//! Input that `check` must survive.

use super::{found, plugin};
use crate::support::Sandbox;

#[test]
fn nothing_to_check_is_not_success() {
    let sandbox = Sandbox::new();
    sandbox
        .run(&["check", "nowhere"])
        .exits(3)
        .complains("nowhere");
    sandbox.run(&["check", "."]).exits(3).complains("no hooks");
}

#[test]
#[cfg(unix)] // Symlinks.
fn link_loops_give_a_finding() {
    let sandbox = Sandbox::new();
    let plugin = plugin(&sandbox, &[r#"bash "R/loop.sh""#]);
    plugin.symlink("loop.sh", "loop.sh");
    plugin.symlink("deeper/up", "..");
    assert_eq!(found(&sandbox, &[]), "error missing-script");
}

#[test]
fn binary_files_and_wrong_shapes_give_a_finding() {
    let sandbox = Sandbox::new();
    let plugin = plugin(&sandbox, &[]);
    for bytes in [
        &b"\x7fELF\x02\0\0\xff\xfe"[..],
        b"[]",
        b"null",
        b"{\"hooks\": {\"Stop\": [[], 1, {\"hooks\": {}}]}}",
        &b"[".repeat(100_000),
    ] {
        plugin.write("hooks/hooks.json", bytes);
        assert!(found(&sandbox, &[]).contains("error invalid-"));
    }
}

const STEERS_THE_TERMINAL: &str = "\u{1b}]0;x\u{7}\n::set-output name=a::\u{9b}2J\u{202e}";

#[test]
fn control_characters_in_a_command_stay_text() {
    assert_printed_as_text(&format!("cat R/a.js '{STEERS_THE_TERMINAL}'"));
}

#[test]
#[cfg(unix)] // Windows allows no such name, and there `check` does not report that the script is missing.
fn control_characters_in_a_scripts_name_stay_text() {
    assert_printed_as_text(&format!("bash \"R/{STEERS_THE_TERMINAL}.sh\""));
}

#[track_caller]
fn assert_printed_as_text(faulty_command: &str) {
    let sandbox = Sandbox::new();
    plugin(&sandbox, &[faulty_command]);
    for format in ["text", "json", "sarif", "github"] {
        let printed = sandbox.run(&["check", "--format", format]).exits(1).stdout;
        assert!(
            !printed.contains(|c: char| (c.is_control() && c != '\n') || c == '\u{202e}'),
            "{printed:?}"
        );
        assert!(
            !printed
                .lines()
                .any(|line| line.trim_start().starts_with("::set-output")),
            "{printed}"
        );
    }
}
