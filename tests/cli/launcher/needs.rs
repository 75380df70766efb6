//! `--needs` and `--supply`: the names that a hook calls work inside compound commands and scripts.

use super::*;

#[test]
fn a_needed_runtime_works_under_its_very_name() {
    let sandbox = Sandbox::with_home("O'Neil & $on");
    store_alias(&sandbox, "python");
    python(&sandbox.home, &format!("{PYENV}/python3"));
    python(&sandbox.home, &format!("{NVM}/node"));
    python(&sandbox.home, &format!("{NVM}/npx"));
    let needs = "--needs python --needs python3.11 --needs py --needs node";
    let output = run_text(
        &sandbox,
        needs,
        "python 'a b'; python3.11 c; py -3 d; node e; npx f",
    );
    assert_eq!(
        output.stdout,
        "python3 <a b>python3 <c>python3 <d>node <e>npx <f>"
    );
}

#[test]
fn a_needed_program_is_found_off_path() {
    let sandbox = Sandbox::new();
    assert_notice(
        run_text(&sandbox, "--needs bun", "bun x | cat"),
        "`bun` is not installed",
    );
    python(&sandbox.home, ".bun/bin/bun");
    assert_eq!(
        run_text(&sandbox, "--needs bun", "bun x | cat").stdout,
        "bun <x>"
    );
}

#[test]
fn a_needed_file_is_looked_for_after_expansion() {
    let sandbox = Sandbox::new();
    let needs = "--needs ~/a --needs ~24HOME/a --needs ${HOME}/b";
    sandbox.home.write("a", "");
    assert_notice(
        run_text(&sandbox, needs, "echo ran"),
        "Jo Doe/b does not exist",
    );
    sandbox.home.write("b", "");
    assert_eq!(run_text(&sandbox, needs, "echo ran").stdout, "ran\n");
}

#[test]
fn python3_is_supplied_to_a_script() {
    let sandbox = Sandbox::new();
    sandbox
        .project
        .script("x.sh", "#!/bin/sh\npython3 a; python b\n");
    store_alias(&sandbox, "python3");
    assert_notice(
        run_text(&sandbox, "--supply python3", "./x.sh"),
        "no working Python",
    );
    python(&sandbox.bin, "py");
    assert_eq!(
        run_text(&sandbox, "--supply python3", "./x.sh").stdout,
        "py <-3> <a>py <-3> <b>"
    );
}

#[test]
fn nothing_is_supplied_that_the_machine_has() {
    let sandbox = Sandbox::new();
    python(&sandbox.bin, "python3");
    python(&sandbox.bin, "jq");
    let unchanged = feed(&mut sandbox.sh("echo \"$PATH\""), "").exits(0).stdout;
    assert_eq!(
        run_text(&sandbox, "--supply python3,jq", "echo \"$PATH\"").stdout,
        unchanged
    );
}

#[test]
fn jq_is_supplied_even_when_the_state_folder_cannot_be_written() {
    let mut sandbox = Sandbox::new();
    let text = "cat | jq -r .hook_event_name";
    assert_eq!(
        run_text(&sandbox, "--supply jq", text).stdout,
        "PreToolUse\n"
    );
    sandbox.set_env(
        "HOOKWRIGHT_HOME",
        sandbox.home.write("a file", "").join("state"),
    );
    assert_eq!(
        run_text(&sandbox, "--supply jq", text).stdout,
        "PreToolUse\n"
    );
}

#[test]
fn find_makes_a_name_work_and_never_keeps_the_hook_from_starting() {
    let sandbox = Sandbox::new();
    let (find, text) = (
        "--find python3 --find node --find bun",
        "python3 a; node b; bun c; exit 2",
    );
    store_alias(&sandbox, "python3");
    assert_eq!(run_text(&sandbox, find, text).exits(2).stdout, "");
    python(&sandbox.bin, "python");
    python(&sandbox.home, &format!("{NVM}/node"));
    python(&sandbox.home, ".bun/bin/bun");
    assert_eq!(
        run_text(&sandbox, find, text).exits(2).stdout,
        "python <a>node <b>bun <c>"
    );
}

#[test]
fn a_hook_starts_where_no_shim_can_be_written() {
    let mut sandbox = Sandbox::new();
    let file = sandbox.home.write("a file", "");
    sandbox.set_env("HOOKWRIGHT_HOME", file.join("state"));
    for name in ["TMPDIR", "TMP", "TEMP"] {
        sandbox.set_env(name, file.join("tmp"));
    }
    run_text(&sandbox, "--supply jq", "echo no >&2; exit 2")
        .exits(2)
        .complains("no");
}
