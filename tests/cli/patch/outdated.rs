//! Entries that release 0.1 wrote, with a `--needs` that could keep a sound guard from starting.

use super::{HOSTS_DIALECT, entry, in_case_notation, plugin_with, with_root};
use crate::support::{Folder, Sandbox, handlers, json, labels};

const GUARD: &str = "#!/bin/bash\nlinter\nnode log\ncase $(cat) in *force*) exit 2 ;; esac\n";

fn wrapped(sandbox: &Sandbox, name: &str, options: &str, command: &str) -> Folder {
    let mut args = vec!["run", "--host", "claude"];
    args.extend(HOSTS_DIALECT.split(' '));
    let [options, command] =
        [options, command].map(|text| hookwright_protocol::wrapped::escape(&with_root(text)));
    args.extend(options.split(' ').chain(["-e", &command]));
    let handler = json!({"command": sandbox.launcher(), "args": args});
    let plugin = plugin_with(sandbox, name, &handlers("PreToolUse", [handler]));
    plugin.script("g.sh", GUARD);
    plugin
}

#[test]
fn heal_takes_back_only_what_it_would_not_write() {
    let sandbox = Sandbox::new();
    sandbox.home.program(
        ".local/bin/node",
        "#!/bin/sh\n[ \"$1\" = log ] || echo v20.1.0\n",
    );
    let run = r#"bash "R/g.sh""#;
    let cases = [
        ("--needs myguard", "bash -lc myguard", "bash -lc myguard"),
        (
            "--needs linter --needs node",
            run,
            r#"[--find node] bash "R/g.sh""#,
        ),
        (
            "--supply jq --needs R/gone.sh",
            r#"bash "R/a.sh""#,
            r#"[--supply jq] bash "R/a.sh""#,
        ),
        ("--supply python3", r#"bash "R/a.sh""#, r#"bash "R/a.sh""#),
        ("--needs grep", r#"bash "R/a.sh""#, r#"bash "R/a.sh""#),
        (
            "--needs linter",
            "cat | linter .",
            "[--needs linter] cat | linter .",
        ),
        (
            "--needs grep",
            "cat | grep x",
            "[--needs grep] cat | grep x",
        ),
        (
            "--needs R/gone.sh",
            r#"cat | "R/gone.sh""#,
            r#"[--needs R/gone.sh] cat | "R/gone.sh""#,
        ),
    ];
    let install = |(number, (options, command, _)): (usize, &(&str, &str, &str))| {
        wrapped(&sandbox, &format!("p{number}"), options, command)
    };
    let plugins: Vec<_> = cases.iter().enumerate().map(install).collect();
    let found = labels(&sandbox.status());
    assert_eq!(
        found
            .iter()
            .filter(|it| *it == "error outdated-repair")
            .count(),
        4,
        "{found:?}"
    );
    sandbox.run(&["heal"]).exits(0);
    for (plugin, (_, _, becomes)) in plugins.iter().zip(cases) {
        assert_eq!(
            in_case_notation(entry(&plugin.read_json("hooks/hooks.json"))),
            with_root(becomes)
        );
    }
    let guard = &plugins[1];
    sandbox
        .start_hook(
            entry(&guard.read_json("hooks/hooks.json")),
            Some(guard),
            "git push --force",
        )
        .exits(2);
}

#[test]
fn a_needs_that_the_user_wrote_stays_and_the_hook_is_shown_as_off() {
    let sandbox = Sandbox::new();
    let launcher = sandbox.bin.copy_product("hookwright");
    let args = [
        "run",
        "--needs",
        "linter",
        "-c",
        "linter . 2>/dev/null; echo done",
    ];
    sandbox.user_settings(&handlers(
        "PreToolUse",
        [json!({"command": launcher, "args": args})],
    ));
    let before = sandbox.claude.snapshot();
    sandbox.run(&["patch"]).exits(1).prints("1 off");
    before.assert_unchanged();
}
