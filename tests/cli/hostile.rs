//! A plugin's files cannot make hookwright run them, write outside the plugin, hang or crash.

use crate::support::{Sandbox, Value, feed, hooks, json, labels, slashed};

const X: &str = r#"bash "${CLAUDE_PLUGIN_ROOT}/x.sh""#;

/// What is found once `heal` has ended by itself, with a neighbour's fault repaired.
fn survives(file: &Value, script: &str) -> String {
    let sandbox = Sandbox::new();
    sandbox.claude_plugin("hostile", file).write("x.sh", script);
    let neighbour = sandbox.claude_plugin("neighbour", &hooks("Stop", &[X]));
    // Git Bash ignores CRLF, but not a byte-order mark.
    let faulty = if cfg!(windows) {
        "\u{feff}exit 0\n"
    } else {
        "exit 0\r\n"
    };
    neighbour.write("x.sh", faulty);
    let mut found = labels(&sandbox.run(&["heal", "--format", "json"]).exits(0).json());
    assert_eq!(neighbour.read("x.sh"), "exit 0\n");
    found.dedup();
    found.join(", ")
}

#[test]
fn a_script_past_the_limits_gets_a_warning() {
    let calls: String = (0..40)
        .map(|at| format!("f{at}() {{ f{0}; f{0}; f{0}; }}\n", at + 1))
        .collect();
    for script in [
        "(".repeat(60) + "a",
        "case a in a) ".repeat(60),
        format!("echo {}1{}", "${a[".repeat(10), "]}".repeat(10)),
        format!("cat <<E\n{}\nE\n", "$(".repeat(60)),
        "( echo ')'; ".repeat(20_000),
        "{ echo '}'; ".repeat(3_900) + &"}; ".repeat(3_900),
        format!("[[ {}a ]]", "! ".repeat(7_900)),
        format!("[[ {}a ]]", "! ".repeat(50_000)),
        format!("[[ {}a ]]", "a && ".repeat(40_000)),
        "env ".repeat(50_000) + "true",
        "true\n".repeat(100_000),
        calls + "f40() { :; }; f0",
    ] {
        assert_eq!(
            survives(&hooks("Stop", &[X]), &script),
            "warning unread-file",
            "{}",
            &script[..60]
        );
    }
}

#[test]
fn what_is_just_inside_them_fits_the_stack_and_the_memory() {
    for script in [
        "{ echo '}'; ".repeat(2_000) + &"}; ".repeat(2_000),
        "if : fi; then ".repeat(2_000) + ":; " + &"fi; ".repeat(2_000),
        format!("[[ {}a ]]", "! ".repeat(2_000)),
        format!("[[ {}a ]]", "a && ".repeat(8_000)),
        "$(: ')' ".repeat(2_000) + &")".repeat(2_000),
        format!("echo {}", "\"$(echo ')' ".repeat(1_000)),
        format!("a=xxxxxxxx\n{}echo $a", "a=$a$a\n".repeat(60)),
        "set -- a \"$@\" \"$@\"\n".repeat(60),
    ] {
        assert!(
            !survives(&hooks("Stop", &[X]), &script).contains("missing"),
            "{}",
            &script[..60]
        );
    }
}

#[test]
fn a_pathological_matcher_or_a_flood_of_hooks_ends_at_once() {
    let matching = |matcher: &str| json!({"hooks": {"PreToolUse": [{"matcher": matcher, "hooks": [{"type": "command", "command": "true"}]}]}});
    survives(&matching("^((.*)*)*(.*)*(.*)*!"), "");
    assert_eq!(
        survives(&matching("(?=((.*)*)*!)x"), ""),
        "warning dead-matcher"
    );
    assert_eq!(
        survives(&hooks("Stop", &["true"; 2_000]), ""),
        "error unread-file"
    );
    assert_eq!(
        survives(&json!({"description": "x".repeat(9 << 20)}), ""),
        "error unread-file"
    );
}

#[test]
#[cfg(unix)] // Named pipes, devices and symlinks.
fn pipes_devices_and_link_loops_are_never_opened() {
    let sandbox = Sandbox::new();
    let commands = ["fifo.sh", "zero.sh", "loop.sh"].map(|name| X.replace("x.sh", name));
    let plugin = sandbox.claude_plugin(
        "scripts",
        &hooks("Stop", &commands.each_ref().map(String::as_str)),
    );
    let other = sandbox.codex_plugin("file", &json!({}));
    other.remove("hooks/hooks.json");
    let pipes = [
        plugin.join("fifo.sh"),
        plugin.join(".git"),
        plugin.folder("skills/a").join("SKILL.md"),
        other.join("hooks/hooks.json"),
    ];
    feed(std::process::Command::new("mkfifo").args(pipes), "").exits(0);
    plugin.symlink("zero.sh", "/dev/zero");
    plugin.symlink("loop.sh", "loop.sh");
    plugin.symlink("agents/up", "..");
    sandbox
        .run(&["patch", "--verbose"])
        .exits(1)
        .prints("not an ordinary file");
    sandbox.run(&["check", plugin.as_str()]).exits(1);
}

#[test]
fn nothing_of_a_plugin_is_run_and_nothing_outside_it_written() {
    let sandbox = Sandbox::new();
    let victim = sandbox.home.write("victim.sh", "#!/bin/sh\r\n");
    let commands = [
        r#""${CLAUDE_PLUGIN_ROOT}/link.sh""#.to_owned(),
        r#""${CLAUDE_PLUGIN_ROOT}/../../../../../../victim.sh""#.into(),
        format!("'{}'", victim.display()),
        r#""${CLAUDE_PLUGIN_ROOT}/bin/python3" a.py"#.into(),
        r#"PATH="${CLAUDE_PLUGIN_ROOT}/bin" node a.js $(touch ran)"#.into(),
        r#""${CLAUDE_PLUGIN_ROOT}/bin/hookwright" run --host claude -- true"#.into(),
        r#""${CLAUDE_PLUGIN_ROOT}/_hooks/run-hook.cmd" ../../../../../../../victim.sh"#.into(),
    ];
    let plugin = sandbox.claude_plugin(
        "hostile",
        &hooks("Stop", &commands.each_ref().map(String::as_str)),
    );
    for name in ["python3", "node", "hookwright"] {
        plugin.program(
            &format!("bin/{name}"),
            format!("#!/bin/sh\n: >'{}/ran'\n", slashed(&sandbox.project)),
        );
    }
    #[cfg(unix)] // Symlinks.
    {
        plugin.symlink("link.sh", &victim);
        // Leftovers of win-hooks are removed, so they too may lead elsewhere.
        sandbox.home.write("folder/run-hook.cmd", "mine");
        sandbox
            .claude_plugin("linked", &hooks("Stop", &["true"]))
            .symlink("_hooks", sandbox.home.join("folder"));
        let outside = sandbox.home.write(
            "outside.json",
            format!("\u{feff}{}", hooks("Stop", &["true"])),
        );
        sandbox
            .claude_plugin("named", &json!({}))
            .symlink("hooks/hooks.json", &outside);
    }
    let before = sandbox.home.snapshot();
    for verb in ["status", "patch", "heal", "restore"] {
        assert!(sandbox.run(&[verb]).code <= 1);
        let is_own = |name: &String| {
            name.starts_with(".claude/plugins/cache/market/hostile/")
                || name.starts_with(".hookwright")
        };
        assert!(
            before.changed().iter().all(is_own),
            "{verb}: {:?}",
            before.changed()
        );
    }
    assert!(!sandbox.project.join("ran").exists());
}

#[test]
fn a_plugins_text_stays_on_its_line_and_keeps_its_direction_in_every_verb() {
    const EVIL: &str = "a\n::error::b\u{202e}c\u{1b}]0;d\u{85}e";
    // Windows allows no colon and no ASCII control character in a file's name.
    const FILE_NAME: &str = if cfg!(windows) {
        "ab\u{202e}cd\u{85}e"
    } else {
        EVIL
    };
    let sandbox = Sandbox::new();
    let commands = [
        format!("bash \"${{CLAUDE_PLUGIN_ROOT}}/{FILE_NAME}.sh\""),
        format!("\"${{CLAUDE_PLUGIN_ROOT}}/gone {EVIL}\""),
        format!("'{EVIL}' x"),
    ];
    let mut declared = hooks("PreToolUse", &commands.each_ref().map(String::as_str));
    declared["hooks"]["PreToolUse"][0]["matcher"] = format!("Bash|{EVIL}").into();
    declared["hooks"][EVIL] = json!([]);
    let plugin = sandbox.claude_plugin(FILE_NAME, &declared);
    plugin.write(format!("{FILE_NAME}.sh"), "#!/bin/sh\r\necho \"$0\"\r\n");
    sandbox
        .claude_plugin("broken", &json!({}))
        .write("hooks/hooks.json", format!("{{\"{EVIL}"));
    let id = sandbox.run(&["list", "--format", "json"]).json()["hooks"][0]["id"]
        .as_str()
        .unwrap()
        .to_owned();
    let (folder, payload) = (
        plugin.as_str(),
        json!({"hook_event_name": "PreToolUse"}).to_string(),
    );
    for args in [
        &["list"][..],
        &["status"],
        &["check", folder],
        &["check", folder, "--format", "github"],
        &["fire", "PreToolUse", "--tool", "Bash"],
        &["fire", "PreToolUse", "--tool", "Bash", "--yes"],
        &["test", folder],
        &["patch", "--dry-run"],
        &["heal", "--announce"],
        &["restore"],
        &["patch"],
        &["disable", "nope"],
        &["disable", &id],
        &["enable", &id],
        &["install"],
        &["run", "--", EVIL],
        &["run", "--on-failure", "block", "--", EVIL],
        &[
            "run",
            "--on-failure",
            "block",
            "--block-as-json",
            "--",
            EVIL,
        ],
        &["run", &format!("--{EVIL}"), "--", "true"],
        &["guard", "write-scope", "--policy", EVIL],
        &["status"],
        &["which", EVIL],
        &["vendor", folder, "--from", EVIL],
        &["uninstall"],
    ] {
        let output = feed(
            sandbox.hookwright(args).env("HOOKWRIGHT_DEBUG", "1"),
            &payload,
        );
        // A host shows a message as its JSON decodes.
        let answer = serde_json::from_str::<Value>(&output.stdout).unwrap_or_default();
        let reason = answer["hookSpecificOutput"]["permissionDecisionReason"]
            .as_str()
            .unwrap_or_default();
        for shown in [
            &output.stdout,
            &output.stderr,
            answer["systemMessage"].as_str().unwrap_or_default(),
            reason,
        ] {
            let leaves_line = shown
                .lines()
                .any(|line| line.trim_start().starts_with("::error::b"));
            assert!(
                !leaves_line && !shown.contains(['\u{202e}', '\u{1b}', '\u{85}']),
                "{args:?}: {output:?}"
            );
        }
    }
}
