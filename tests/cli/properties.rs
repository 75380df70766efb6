//! For any command and any way to save its file: `patch` keeps its meaning, settles at once, and can be undone.

use std::process::Command;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use crate::support::{Folder, Sandbox, Value, feed, hooks, json, slashed};

const SCRIPT: &str = "#!/bin/bash\nprintf '<%s>' \"$MODE\" \"$@\"\nexit 7\n";

#[derive(Debug, Clone)]
struct Hook {
    command: String,
    has_crlf: bool,
    is_executable: bool,
    saved: u8,
}

fn argument() -> impl Strategy<Value = String> {
    prop_oneof![
        "[a-z0-9=,.:%+-]{1,6}",
        "[ -~é한\t\n]{0,8}".prop_map(|text| format!("'{}'", text.replace('\'', r"'\''"))),
        "[ -~é]{0,8}"
            .prop_map(|text| format!("\"{}\"", text.replace(['"', '$', '`', '\\'], r"\$"))),
        select(
            &[
                "${CLAUDE_PLUGIN_ROOT}",
                "--in=$CLAUDE_PLUGIN_ROOT/a",
                r#""$CLAUDE_PLUGIN_ROOT"/b"#,
                r"a\ b",
                "$(echo x y)"
            ][..]
        )
        .prop_map(String::from),
    ]
}

fn hook() -> impl Strategy<Value = Hook> {
    let before = select(
        &[
            "",
            "MODE=strict ",
            "env MODE='a b' ",
            "cd / && ",
            "true; ",
            "[[ -n a ]] && ",
            "echo a | ",
        ][..],
    );
    let program = select(&["", "bash ", "bash -e ", "sh "][..]);
    let path = select(
        &[
            "${CLAUDE_PLUGIN_ROOT}/x.sh",
            "$CLAUDE_PLUGIN_ROOT/x.sh",
            r#""${CLAUDE_PLUGIN_ROOT}"/x.sh"#,
        ][..],
    );
    let after = select(
        &[
            "",
            " 2>/dev/null",
            " | cat",
            " || echo failed",
            "; echo end",
            " # why",
        ][..],
    );
    let command = (
        before,
        program,
        path,
        prop::collection::vec(argument(), 0..4),
        after,
    )
        .prop_map(|(before, program, path, arguments, after)| {
            format!("{before}{program}{path} {}{after}", arguments.join(" "))
        });
    (command, any::<bool>(), any::<bool>(), 0..5_u8).prop_map(
        |(command, has_crlf, is_executable, saved)| Hook {
            command,
            has_crlf,
            is_executable,
            saved,
        },
    )
}

fn save(file: &Value, how: u8) -> Vec<u8> {
    match how {
        0 => file.to_string().into(),
        1 => format!("\u{feff}{file:#}").into(),
        2 => format!("{file:#}\n").replace("\n  ", "\r\n\t").into(),
        3 => format!("\u{feff}{file:#}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect(),
        _ => format!("{file:#}\n").into(),
    }
}

/// What a command prints, with its plugin's folder taken out, and its exit code.
fn outcome(mut command: Command, root: &Folder) -> (String, i32) {
    let root = slashed(root);
    let output = feed(command.env("CLAUDE_PLUGIN_ROOT", &root), "");
    (output.stdout.replace(&root, "ROOT"), output.code)
}

/// What Claude Code starts for an entry.
fn command_of(sandbox: &Sandbox, entry: &Value) -> Command {
    let text = entry["command"].as_str().unwrap();
    let Some(args) = entry["args"].as_array() else {
        return sandbox.sh(text);
    };
    let mut command = sandbox.command(text);
    command.args(args.iter().map(|word| word.as_str().unwrap()));
    command
}

/// Each case starts many shells, and Git Bash is slow to start.
const CASES: u32 = if cfg!(windows) { 4 } else { 12 };

proptest! {
    #![proptest_config(Config { cases: CASES, max_shrink_iters: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn patch_keeps_the_meaning_settles_at_once_and_restore_undoes_it(all in prop::collection::vec(hook(), 1..25)) {
        let sandbox = Sandbox::new();
        let sound = sandbox.root.folder("sound");
        sound.script("x.sh", SCRIPT);
        let install = |(number, hook): (usize, &Hook)| {
            let plugin = sandbox.claude_plugin(&format!("p{number}"), &json!({}));
            plugin.write("hooks/hooks.json", save(&hooks("Stop", &[&hook.command]), hook.saved));
            plugin.script("x.sh", if hook.has_crlf { SCRIPT.replace('\n', "\r\n") } else { SCRIPT.into() });
            plugin.chmod("x.sh", if hook.is_executable { 0o755 } else { 0o640 });
            plugin
        };
        let plugins: Vec<_> = all.iter().enumerate().map(install).collect();
        let original = sandbox.claude.snapshot();
        sandbox.run(&["patch"]).exits(0);
        for (hook, plugin) in all.iter().zip(&plugins) {
            let repaired = &plugin.read_json("hooks/hooks.json")["hooks"]["Stop"][0]["hooks"][0];
            let meant = outcome(sandbox.bash(&hook.command), &sound);
            prop_assert_eq!(outcome(command_of(&sandbox, repaired), plugin), meant, "{}", repaired);
        }
        let patched = sandbox.claude.snapshot();
        sandbox.run(&["patch"]).exits(0);
        prop_assert_eq!(patched.changed(), [""; 0]);
        sandbox.run(&["restore"]).exits(0);
        prop_assert_eq!(original.changed(), [""; 0]);
    }
}
