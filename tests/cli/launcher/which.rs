//! `which`: every candidate, and why it was passed over.

use super::*;

/// Each candidate's file name and status.
fn fates(sandbox: &Sandbox, args: &[&str]) -> Vec<String> {
    let json = sandbox
        .run(&[&["which", "--format", "json"], args].concat())
        .json();
    let fate = |row: &Value| {
        format!(
            "{} {}",
            std::path::Path::new(row["program"].as_str().unwrap())
                .file_stem()
                .unwrap()
                .display(),
            row["status"].as_str().unwrap()
        )
    };
    json["programs"][0]["candidates"]
        .as_array()
        .unwrap()
        .iter()
        .map(fate)
        .collect()
}

#[test]
fn each_candidate_is_shown_with_its_reason() {
    let sandbox = Sandbox::new();
    sandbox
        .bin
        .program("py", "#!/bin/sh\nprintf 'not \\033[1mfound' >&2; exit 49\n");
    sandbox.bin.runtime("python3", "old", "3.9.18");
    python(&sandbox.bin, "python");
    python(&sandbox.home, &format!("{PYENV}/python3"));
    let range = ["--python", ">=3.10"];
    assert_eq!(
        fates(&sandbox, &range),
        [
            "py unusable",
            "python3 unusable",
            "python chosen",
            "python3 spare"
        ]
    );
    let text = sandbox.run(&[&["which"], &range[..]].concat()).exits(0);
    let text = text
        .prints("exits with code 49 and says")
        .prints("is Python 3.9.18, and >=3.10 is wanted");
    assert!(
        !text
            .prints("(3.12.1, install-folder) works, but")
            .prints("node: not found")
            .stdout
            .contains('\x1b')
    );
}

#[test]
fn it_agrees_with_run_on_every_name() {
    let sandbox = Sandbox::new();
    store_alias(&sandbox, "python3");
    ["py", "python"]
        .iter()
        .for_each(|name| python(&sandbox.bin, name));
    for (name, started) in [
        ("python3", "py <-3>"),
        ("python", "python"),
        ("python3.11", "py <-3>"),
    ] {
        assert_eq!(run(&sandbox, &[name, "-"]).stdout, format!("{started} <->"));
        let (program, flag) = if name == "python" {
            ("python", "")
        } else {
            ("py", " -3")
        };
        let first_line = format!(
            "python: {}{flag}\n",
            sandbox.bin.join(exe(program)).display()
        );
        sandbox.run(&["which", name]).exits(0).prints(&first_line);
    }
}

#[test]
fn it_probes_afresh_and_tells_the_launcher() {
    let sandbox = Sandbox::new();
    sandbox.bin.program(
        "node",
        "#!/bin/sh\n[ -e \"$HOME/repaired\" ] && echo v20.1.0\n",
    );
    sandbox
        .run(&["which", "node"])
        .exits(1)
        .prints("HOOKWRIGHT_NODE");
    assert!(!sandbox.home.join(".hookwright").exists());
    notice(run(&sandbox, &["node", "-"]));
    sandbox.home.write("repaired", "");
    assert_eq!(run(&sandbox, &["node", "-"]).stdout, NEUTRAL);
    sandbox.run(&["which", "node"]).exits(0);
    run(&sandbox, &["node", "-"]).prints("v20.1.0");
}

#[test]
fn it_starts_nothing_in_the_project_and_no_other_tool() {
    let mut sandbox = Sandbox::new();
    python(&sandbox.project, "bin/python3");
    sandbox
        .home
        .program(".bun/bin/bun", "#!/bin/sh\ntouch \"$HOME/probes\"\n");
    sandbox.set_env(
        "PATH",
        path_list(&[&sandbox.project.join("bin"), &sandbox.bin]),
    );
    sandbox.run(&["which", "python3"]).exits(1);
    sandbox
        .run(&["which", "bin/python3"])
        .exits(3)
        .complains("not a path");
    sandbox.run(&["which", "bun"]).exits(0).prints(&format!(
        "{} (install-folder)",
        exe(&native(".bun/bin/bun"))
    ));
    sandbox.run(&["which", "jq"]).exits(1).prints("--supply jq");
    assert!(!sandbox.home.join("probes").exists());
}

#[test]
fn it_starts_nothing_in_a_plugin_whose_folder_is_on_path() {
    let mut sandbox = Sandbox::new();
    let plugin = sandbox.claude_plugin("tools", &json!({"hooks": {}}));
    python(&plugin, "bin/python3");
    sandbox.set_env("PATH", path_list(&[&plugin.join("bin"), &sandbox.bin]));
    sandbox.run(&["which", "python3"]).exits(1);
    sandbox.run(&["which"]).exits(0);
    assert!(!sandbox.home.join("probes").exists());
}
