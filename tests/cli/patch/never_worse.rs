//! A guard that refuses a call still refuses it after `heal` and `patch`.

use super::{Case, assert_cases, entry, machine, plugin, with_root};
use crate::support::{Folder, Sandbox, hooks, json, labels};

const CHECK: &str = "case $(cat) in *force*) echo no >&2; exit 2 ;; esac\n";

fn verdict(sandbox: &Sandbox, plugin: &Folder) -> i32 {
    sandbox
        .start_hook(
            entry(&plugin.read_json("hooks/hooks.json")),
            Some(plugin),
            "git push --force",
        )
        .code
}

fn users_verdict(sandbox: &Sandbox) -> i32 {
    sandbox
        .start_hook(
            entry(&sandbox.claude.read_json("settings.json")),
            None,
            "git push --force",
        )
        .code
}

/// Each command gets a plugin with `g.sh`, and `tools/myguard`, which is the same.
#[track_caller]
fn assert_left_alone(sandbox: &Sandbox, guards: &[(&str, &str)]) {
    let install = |(number, (command, script)): (usize, &(&str, &str))| {
        let plugin = plugin(sandbox, &format!("p{number}"), &[&with_root(command)]);
        for name in ["g.sh", "tools/myguard"] {
            plugin.script(
                name,
                format!("#!/bin/bash\n{}", script.replace("CHECK\n", CHECK)),
            );
        }
        plugin.write("not-a-program.sh", format!("#!/bin/bash\n{CHECK}"));
        plugin
    };
    let plugins: Vec<_> = guards.iter().enumerate().map(install).collect();
    for (plugin, guard) in plugins.iter().zip(guards) {
        assert_eq!(verdict(sandbox, plugin), 2, "{guard:?}");
    }
    let before = sandbox.claude.snapshot();
    sandbox.run(&["heal"]).exits(0);
    sandbox.run(&["patch"]);
    before.assert_unchanged();
}

#[test]
fn a_script_runs_whatever_program_it_lacks() {
    let run = r#"bash "R/g.sh""#;
    assert_left_alone(
        &Sandbox::new(),
        &[
            (run, "set +o errexit\nlinter --quiet\nCHECK\n"),
            (run, "set -e\nif true; then set +e; fi\nlinter\nCHECK\n"),
            (run, "set -e\ntrap 'exit 2' EXIT\nlinter\n"),
            (
                run,
                "check() { eval 'CHECK\n'; }\ncheck\npython3 -c 'print(1)'\n",
            ),
            (run, "trap 'exit 2' ERR\nnode x\n"),
            (run, "trap 'exit 2' EXIT\n\"$(dirname \"$0\")/gone.sh\"\n"),
        ],
    );
}

#[test]
fn a_program_is_not_missing_where_the_shell_may_look_elsewhere() {
    let mut sandbox = Sandbox::new();
    let own = sandbox.home.folder("own");
    own.script("myguard", format!("#!/bin/bash\n{CHECK}"));
    own.script("python3", format!("#!/bin/bash\n{CHECK}"));
    sandbox
        .home
        .write(".bash_profile", "PATH=$HOME/own:$PATH\n");
    let commands = [
        "bash -lc myguard",
        "bash --login -c 'python3 -m guard'",
        r#". ~/.bash_profile && myguard"#,
        r#"eval "$(cat ~/.bash_profile)"; myguard"#,
        #[cfg(unix)] // On Windows the root has a colon, at which PATH splits.
        r#"PATH="$(echo "R/tools"):$PATH" myguard"#,
        #[cfg(unix)]
        r#"env PATH="$(echo "R/tools"):$PATH" myguard"#,
        r#"BASH_ENV=~/.bash_profile bash -c myguard"#,
    ];
    let mut guards = commands.map(|command| (command, "CHECK\n")).to_vec();
    guards.push((r#"bash -l "R/g.sh""#, "myguard\n"));
    assert_left_alone(&sandbox, &guards);
    assert_eq!(labels(&sandbox.status()), [""; 0]);

    sandbox.set_env(
        "BASH_ENV",
        sandbox.root.write("start", "PATH=$HOME/own:$PATH\n"),
    );
    assert_left_alone(&sandbox, &[("bash -c myguard", "")]);
}

#[test]
fn a_command_that_decides_for_itself_is_not_switched_off() {
    let guards = [
        "linter || exit 2",
        r#"[ -n "$(cat)" ] && exit 2; linter"#,
        "trap 'exit 2' EXIT; linter",
        r#"node "R/gone.js" || exit 2"#,
        r#"python3 "R/a.py" || python "R/a.py" || exit 2"#,
        r#"sh -c '[ -n "$(cat)" ] && exit 2; linter'"#,
    ];
    assert_left_alone(&Sandbox::new(), &guards.map(|command| (command, "")));
}

#[test]
fn a_step_is_not_woken_if_its_fallback_does_the_job() {
    let sandbox = machine();
    assert_left_alone(
        &sandbox,
        &[
            #[cfg(unix)] // Exec bits.
            (r#""R/not-a-program.sh" || bash "R/not-a-program.sh""#, ""),
            (r#"R/g.sh || "R/g.sh""#, "CHECK\n"),
            (r#"./g.sh || "R/g.sh""#, "CHECK\n"),
            #[cfg(unix)] // Exec bits.
            (r#""R/not-a-program.sh" || bash "R/g.sh""#, "CHECK\n"),
        ],
    );
    sandbox
        .run(&["status", "--verbose"])
        .prints("with no input, and allow");
}

#[test]
fn a_step_is_not_woken_if_it_would_use_up_the_guards_input() {
    let sandbox = machine();
    assert_left_alone(
        &sandbox,
        &[
            (r#"jq -c . >>log; bash "R/g.sh""#, "CHECK\n"),
            #[cfg(unix)] // Exec bits.
            (r#""R/not-a-program.sh"; bash "R/g.sh""#, "CHECK\n"),
            (
                r#"bash "R/g.sh""#,
                "python3 -c 'import sys; sys.stdin.buffer.read()'\nCHECK\n",
            ),
        ],
    );
    let run = r#"bash "R/b.sh""#;
    let files = [(
        "b.sh",
        "jq -n 1; echo {} | jq .; jq . <x; jq . x\ninput=$(cat)\n",
    )];
    let becomes = r#"[--supply jq] bash "R/b.sh""#;
    assert_cases(
        &machine(),
        &[Case {
            command: run,
            files: &files,
            found: "error missing-tool",
            becomes,
            left: "",
        }],
    );
}

#[test]
fn a_step_is_repaired_if_its_fallback_only_reports_or_is_as_broken() {
    let case = |command, found, becomes| Case {
        command,
        found,
        becomes,
        ..Case::default()
    };
    assert_cases(
        &machine(),
        &[
            case(
                "node R/a.js || cat",
                "error unquoted-path",
                r#"node "R/a.js" || cat"#,
            ),
            case(
                "node R/a.js || R/a.sh",
                "error unquoted-path, error unquoted-path",
                r#"node "R/a.js" || "R/a.sh""#,
            ),
        ],
    );
}

#[test]
fn a_repaired_guard_still_starts_once_the_program_that_its_script_calls_is_gone() {
    let sandbox = Sandbox::new();
    sandbox.stand_in("python");
    sandbox.home.program(".bun/bin/bun", "#!/bin/sh\n");
    let plugin = plugin(&sandbox, "p", &[&with_root(r#"bash "R/g.sh""#)]);
    plugin.script(
        "g.sh",
        format!("bun warm-up </dev/null\npython3 -m log </dev/null\n{CHECK}"),
    );
    sandbox.run(&["patch"]).exits(0);
    assert!(plugin.read("hooks/hooks.json").contains("--find"));
    sandbox.bin.remove_program("python");
    sandbox.home.remove(".bun");
    assert_eq!(verdict(&sandbox, &plugin), 2);
}

#[test]
fn the_users_hook_goes_on_running_each_projects_own_copy() {
    for command in [
        r#"bash .claude/hooks/h.sh || bash "$HOME/.claude/hooks/h.sh""#,
        "bash .claude/hooks/h.sh",
        r#"cd "$CLAUDE_PROJECT_DIR" && bash .claude/hooks/h.sh"#,
    ] {
        let sandbox = Sandbox::new();
        sandbox.user_settings(&hooks("PreToolUse", &[command]));
        sandbox.claude.script("hooks/h.sh", "exit 2\n");
        sandbox.run(&["patch"]);
        if !command.starts_with("cd") {
            assert_eq!(users_verdict(&sandbox), 2, "{command}");
        }
        sandbox
            .project
            .script(".claude/hooks/h.sh", "touch ran-theirs\n");
        assert_eq!(users_verdict(&sandbox), 0, "{command}");
        assert!(sandbox.project.join("ran-theirs").exists(), "{command}");
    }
}

#[test]
fn a_script_that_this_project_lacks_is_not_needed_in_the_others() {
    let sandbox = Sandbox::new();
    let command = r#"cat | bash "$(git rev-parse --show-toplevel)/guard.sh""#;
    sandbox.stand_in("git");
    sandbox.user_settings(&hooks("PreToolUse", &[command]));
    let before = sandbox.claude.snapshot();
    sandbox.run(&["patch"]).exits(1);
    before.assert_unchanged();
}

#[test]
fn a_guess_at_the_plugins_install_folder_becomes_its_root() {
    let case = |command| Case {
        command,
        found: "error missing-script",
        becomes: r#"node "R/a.js""#,
        ..Case::default()
    };
    assert_cases(
        &machine(),
        &[
            case("node ~/.claude/plugins/cache/market/p0/a.js"),
            case(r#"node "$HOME/.claude/plugins/cache/market/p1/0.9.0/a.js""#),
            case("node /Users/author/.claude/plugins/p2/a.js"),
            Case {
                becomes: "[] node ~/.claude/plugins/cache/market/other/a.js",
                left: "off missing-script",
                ..case("node ~/.claude/plugins/cache/market/other/a.js")
            },
        ],
    );
}

#[test]
fn check_finds_such_a_guess_too() {
    let sandbox = Sandbox::new();
    let plugin = sandbox.project.folder("plugin");
    plugin.write_json(".claude-plugin/plugin.json", &json!({"name": "p"}));
    plugin.write_json(
        "hooks/hooks.json",
        &hooks(
            "PreToolUse",
            &["node ~/.claude/plugins/cache/market/p/a.js"],
        ),
    );
    plugin.write("a.js", "");
    assert_eq!(
        labels(&sandbox.run(&["check", "plugin", "--format", "json"]).json()),
        ["error missing-script"]
    );
    sandbox.run(&["check", "plugin", "--fix"]).exits(0);
    assert_eq!(
        entry(&plugin.read_json("hooks/hooks.json"))["command"],
        with_root(r#"node "R/a.js""#)
    );
}

#[test]
#[cfg(target_os = "linux")] // Only there is /bin/sh dash.
fn echo_of_the_payload_is_found_where_it_expands_backslashes() {
    let sandbox = machine();
    sandbox.stand_in("jq");
    let reads =
        "input=$(cat)\necho \"$input\" | jq .a\necho \"$input\" | jq .b\necho \"$input\" >>log\n";
    let plugin = plugin(
        &sandbox,
        "p",
        &[&with_root(r#""R/sh.sh""#), &with_root(r#""R/bash.sh""#)],
    );
    plugin.script("sh.sh", format!("#!/bin/sh\n{reads}"));
    plugin.script("bash.sh", format!("#!/bin/bash\n{reads}"));
    let on_macos = sandbox
        .run(&[
            "check",
            plugin.as_str(),
            "--os",
            "macos",
            "--format",
            "json",
        ])
        .json();
    assert_eq!(
        labels(&on_macos)
            .iter()
            .filter(|it| *it == "warning wrong-shell")
            .count(),
        1
    );
    sandbox.run(&["patch", "--rule", "wrong-shell"]).exits(0);
    let is_dash = std::fs::canonicalize("/bin/sh").unwrap().ends_with("dash");
    let expected = if is_dash {
        reads.replacen("echo", r"printf '%s\n'", 2)
    } else {
        reads.into()
    };
    assert_eq!(plugin.read("sh.sh"), format!("#!/bin/sh\n{expected}"));
    assert_eq!(plugin.read("bash.sh"), format!("#!/bin/bash\n{reads}"));
}
