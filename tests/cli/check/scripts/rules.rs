//! Faulty scripts and their sound twins, in a table for each rule. `table.rs` describes the format.

use super::rows::assert_table;
use crate::check::{found, plugin};
use crate::support::Sandbox;

#[test]
fn bad_output() {
    assert_table(include_str!("tables/bad_output.txt"));
}

#[test]
fn failing_hook() {
    assert_table(include_str!("tables/failing_hook.txt"));
}

#[test]
fn giving_up() {
    assert_table(include_str!("tables/given_up.txt"));
}

#[test]
fn hangs() {
    assert_table(include_str!("tables/hangs.txt"));
}

#[test]
fn lost_refusal() {
    assert_table(include_str!("tables/lost_refusal.txt"));
}

#[test]
fn missing_import() {
    assert_table(include_str!("tables/missing_import.txt"));
}

#[test]
fn missing_script() {
    assert_table(include_str!("tables/missing_script.txt"));
}

#[test]
fn missing_tool() {
    assert_table(include_str!("tables/missing_tool.txt"));
}

#[test]
fn not_portable() {
    assert_table(include_str!("tables/not_portable.txt"));
}

#[test]
fn phantom_input() {
    assert_table(include_str!("tables/phantom_input.txt"));
}

#[test]
fn python_encoding() {
    assert_table(include_str!("tables/python_encoding.txt"));
}

#[test]
fn stop_loop() {
    assert_table(include_str!("tables/stop_loop.txt"));
}

#[test]
fn syntax_error() {
    assert_table(include_str!("tables/syntax_error.txt"));
}

#[test]
fn wrong_shell() {
    assert_table(include_str!("tables/wrong_shell.txt"));
}

#[test]
fn windows_powershell_needs_a_byte_order_mark_for_a_dash_in_a_string() {
    for (program, script, is_refused) in [
        ("powershell", "Write-Host \"a — b\"", true),
        ("powershell", "\u{feff}Write-Host \"a — b\"", false),
        ("powershell", "Write-Host 'a — b' # —", false),
        ("pwsh", "Write-Host \"a — b\"", false),
    ] {
        let sandbox = Sandbox::new();
        plugin(&sandbox, &[&format!(r#"{program} -File "R/a.ps1""#)]).write("a.ps1", script);
        let found = found(&sandbox, &["--os", "windows"]);
        assert_eq!(
            found.contains("error syntax-error"),
            is_refused,
            "{script}: {found}"
        );
    }
}
