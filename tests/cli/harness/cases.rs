//! `test`, and its case files.

use super::{GUARD, plugin};
use crate::support::{Folder, Sandbox, hooks, slashed};

const BLOCKS: &str = "event = 'PreToolUse'\ninput.command = 'rm -rf x'\n\n[expect]\nverdict = 'block'\nexit = 2\nstderr = \"no rm\\n\"\n";

fn guarded(sandbox: &Sandbox) -> Folder {
    plugin(sandbox, &hooks("PreToolUse", &[GUARD])).folder("tests/hooks")
}

#[test]
fn a_failure_shows_a_diff_and_update_writes_what_happens() {
    let sandbox = Sandbox::new();
    let cases = guarded(&sandbox);
    cases.write(
        "right.toml",
        format!("\u{feff}{}", BLOCKS.replace('\n', "\r\n")),
    );
    cases.write(
        "wrong.toml",
        format!("# mine\n{}", BLOCKS.replace("no rm", "no <way>")),
    );
    sandbox
        .run(&["test", "--junit", "out/junit.xml"])
        .exits(1)
        .prints("-no <way>")
        .prints("+no rm");
    let xml = sandbox.project.read("out/junit.xml");
    assert!(
        xml.contains(r#"failures="1""#)
            && xml.contains("no &lt;way&gt;")
            && xml.contains(r#"name="right""#),
        "{xml}"
    );
    sandbox.run(&["test", "--filter", "right"]).exits(0);
    sandbox.run(&["test", "--update"]).exits(0);
    assert!(
        cases.read("wrong.toml").starts_with("# mine\n")
            && cases.read("wrong.toml").contains("no rm")
    );
    sandbox.run(&["test"]).exits(0);
}

#[test]
fn each_case_has_its_own_project_home_variables_arguments_and_files() {
    let sandbox = Sandbox::new();
    let plugin = plugin(&sandbox, &hooks("Stop", &[GUARD]));
    plugin.write(
        "guard.sh",
        "cat start.txt >>out.txt 2>/dev/null; echo \"$MODE $1\" >>out.txt; echo x >>~/count\n",
    );
    for name in ["a", "b", "c"] {
        let expected = format!(
            "[expect.files]\n'out.txt' = \"{name} on -v\\n\"\n'~/count' = \"x\\n\"\n'other.txt' = false\n"
        );
        let case = format!(
            "event = 'Stop'\nenv.MODE = 'on'\nargs = ['-v']\nfiles.'start.txt' = '{name} '\n{expected}"
        );
        plugin.write(format!("tests/hooks/{name}.toml"), case);
    }
    let before =
        [&sandbox.project, &sandbox.home, &sandbox.root.folder("tmp")].map(Folder::snapshot);
    sandbox.run(&["test"]).exits(0).prints("3 cases");
    before.iter().for_each(|folder| folder.assert_unchanged());
}

#[test]
fn cases_run_side_by_side() {
    let sandbox = Sandbox::new();
    let (plugin, meeting) = (
        plugin(&sandbox, &hooks("Stop", &[GUARD])),
        sandbox.root.folder("meeting"),
    );
    plugin.write(
        "guard.sh",
        "touch \"$AT/$ME\"; until [ -e \"$AT/$OTHER\" ]; do sleep 0.1; done\n",
    );
    for (me, other) in [("a", "b"), ("b", "a")] {
        let case = format!(
            "event = 'Stop'\nenv = {{AT = '{}', ME = '{me}', OTHER = '{other}'}}\nexpect.exit = 0\n",
            slashed(&meeting)
        );
        plugin.write(format!("tests/hooks/{me}.toml"), case);
    }
    sandbox.run(&["test", "--contract", "off"]).exits(0);
}

#[test]
fn a_bad_case_names_its_line_and_no_case_is_no_success() {
    let sandbox = Sandbox::new();
    let cases = guarded(&sandbox);
    sandbox.run(&["test"]).exits(3).complains("no cases");
    for (text, cause) in [
        ("event = 'Stop'\n\nexpct.exit = 0", "line 3"),
        ("\nevent = 'Stp'\nexpect.exit = 0", "line 2"),
        ("event = 'Stop'\nfiles.'../x' = ''", "outside"),
        ("event = ", "line 1"),
        ("version = 2", "update it"),
    ] {
        cases.write("case.toml", text);
        sandbox
            .run(&["test"])
            .exits(3)
            .complains("case.toml")
            .complains(cause);
    }
    cases.write("case.toml", "event = 'Stop'\nexpect.verdict = 'pass'");
    sandbox.run(&["test"]).exits(1).prints("loads no Stop hook");
}

#[test]
fn hooks_with_cases_are_held_to_the_contract_unless_it_is_waived() {
    let sandbox = Sandbox::new();
    guarded(&sandbox).write("case.toml", BLOCKS);
    sandbox
        .project
        .write("guard.sh", "echo 'no rm' >&2; exit 2\n");
    sandbox.run(&["test"]).exits(1).prints("empty-input");
    let waiver =
        |clause| format!("[[test.waive]]\nclause = '{clause}'\nreason = 'It fails closed'\n");
    sandbox.project.write(
        "hookwright.toml",
        ["empty-input", "malformed-input", "missing-fields"]
            .map(waiver)
            .concat(),
    );
    sandbox.run(&["test"]).exits(0);
}
