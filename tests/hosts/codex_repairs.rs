//! The real Codex: dead before `patch`, working after it, and as before after `restore`.

use crate::codex_approvals::{approve_all, ours, theirs};
use crate::lab::{Codex, Model, Reply, Session, Wine};
use crate::recorded::{ARGUMENTS, GUARD, PYTHON, SHELL, assert_all_work, ran};
use crate::support::{Sandbox, handlers, hooks, json};

fn blocked(session: &Session) -> Vec<bool> {
    session.tools().iter().map(|call| call.blocked).collect()
}

/// A turn in which only approved hooks run.
fn approved_turn(sandbox: &Sandbox, model: &Model) -> Session {
    let mut server = Codex(sandbox).server(model);
    let thread = server.start_thread(json!({}));
    server.turn(&thread, "hi")
}

#[test]
fn on_linux() {
    let sandbox = Sandbox::new();
    sandbox.link_tools(&["python3"]);
    let names = [
        "sound", "unquoted", "crlf", "mode", "python", "relative", "schema", "bom",
    ];
    let commands = [
        r#""${PLUGIN_ROOT}/record.sh" sound"#,
        "${PLUGIN_ROOT}/record.sh unquoted",
        r#""${CLAUDE_PLUGIN_ROOT}/crlf.sh" crlf"#,
        r#""$PLUGIN_ROOT/mode.sh" mode"#,
        "python '${PLUGIN_ROOT}/record.py' python",
        "./record.sh relative",
    ];
    let commands = commands.map(|command| format!("{command} {ARGUMENTS}"));
    let plugin = sandbox.codex_plugin(
        "faults",
        &hooks("UserPromptSubmit", &commands.each_ref().map(String::as_str)),
    );
    plugin.merge_json(
        "hooks/hooks.json",
        &hooks(
            "PreToolUse",
            &[r#"bash -c 'python "$PLUGIN_ROOT/guard.py"'"#],
        ),
    );
    plugin.script("record.sh", SHELL);
    plugin.script("crlf.sh", SHELL.replace('\n', "\r\n"));
    plugin.write("mode.sh", SHELL);
    plugin.write("record.py", PYTHON);
    plugin.write("guard.py", "import sys\nif 'forbidden' in sys.stdin.read():\n    print('no', file=sys.stderr)\n    sys.exit(2)\n");

    let command = |name: &str| format!("record {name} {ARGUMENTS}");
    sandbox.bin.script("record", SHELL);
    let mut refused = handlers(
        "UserPromptSubmit",
        [json!({"command": command("schema"), "timeout": "30"})],
    );
    refused["$schema"] = "hooks.schema.json".into();
    let other = sandbox.codex_plugin("schema", &refused);
    sandbox.codex.write(
        "hooks.json",
        format!("\u{feff}{}", hooks("UserPromptSubmit", &[&command("bom")])),
    );
    approve_all(&sandbox, &Codex(&sandbox).list());

    let model = Model::new([
        Reply::shell("touch forbidden"),
        Reply::shell("touch allowed"),
    ]);
    assert_eq!(blocked(&approved_turn(&sandbox, &model)), [false, false]);
    assert_eq!(ran(&sandbox, &names), ["sound"]);

    let files = [plugin.snapshot(), other.snapshot()];
    let [own, config] = ["hooks.json", "config.toml"].map(|name| sandbox.codex.read_bytes(name));
    sandbox
        .run(&["patch", "--yes", "--verbose"])
        .exits(1)
        .prints("error[unapproved]");
    assert_eq!(sandbox.codex.read_bytes("config.toml"), config);

    // The user approves afresh.
    sandbox.codex.write(
        "config.toml",
        "[plugins.'faults@market']\n[plugins.'schema@market']\n",
    );
    approve_all(&sandbox, &Codex(&sandbox).list());
    sandbox.run(&["status"]).exits(0);
    let repaired = approved_turn(&sandbox, &model);
    assert_eq!(blocked(&repaired), [true, false], "{repaired:?}");
    assert_all_work(&sandbox, &names);

    sandbox.run(&["restore"]).exits(0);
    files.iter().for_each(|files| files.assert_unchanged());
    assert_eq!(sandbox.codex.read_bytes("hooks.json"), own);
    sandbox.codex.write("config.toml", config);
    assert_eq!(
        theirs(&Codex(&sandbox).list())
            .into_values()
            .collect::<Vec<_>>(),
        ["trusted"; 7]
    );
}

const NODE: &str = r#"const fs = require("fs"), words = process.argv.slice(2);
fs.writeFileSync(words[0] + ".args", words.join("\n") + "\n");
fs.writeFileSync(words[0] + ".stdin", fs.readFileSync(0));
"#;

#[test]
fn under_wine_with_powershell() {
    let mut wine = Wine::new();
    wine.add_store_alias("python3");
    let sandbox = &wine.sandbox;
    let names = ["sound", "script", "test", "alias", "unquoted", "batch"];
    let handler = |command: &str| json!({"command": command.replace("ARGS", ARGUMENTS)});
    let for_windows =
        |line: &str| json!({"command": "false", "commandWindows": line.replace("ARGS", ARGUMENTS)});
    let own = [
        for_windows(r#"node "$env:PLUGIN_ROOT\record.js" sound ARGS"#),
        handler(r#""${PLUGIN_ROOT}/record.sh" script ARGS"#),
        handler(
            r#"if [ -f "$PLUGIN_ROOT/record.sh" ]; then sh "$PLUGIN_ROOT/record.sh" test ARGS; fi"#,
        ),
        handler(r#"python3 "${PLUGIN_ROOT}/record.py" alias ARGS"#),
        handler("node ${PLUGIN_ROOT}/record.js unquoted ARGS"),
        for_windows(
            r#"if exist "%PLUGIN_ROOT%\record.js" (node "%PLUGIN_ROOT%\record.js" batch "two words" a\d "50% é")"#,
        ),
        for_windows(r#""${PLUGIN_ROOT}/lone.cmd""#),
    ];
    let plugin = sandbox.codex_plugin("faults", &handlers("UserPromptSubmit", own.clone()));
    plugin.merge_json(
        "hooks/hooks.json",
        &hooks("PreToolUse", &[r#""${PLUGIN_ROOT}/guard.sh""#]),
    );
    plugin.script("record.sh", SHELL);
    plugin.script("guard.sh", GUARD);
    plugin.write("record.js", NODE);
    plugin.write("record.py", PYTHON);
    plugin.write("lone.cmd", "@echo ran>lone\r\n");

    let model = Model::new([
        Reply::shell("New-Item forbidden"),
        Reply::shell("New-Item allowed"),
    ]);
    assert_eq!(blocked(&wine.codex(&model)), [false, false]);
    assert_eq!(ran(sandbox, &names), ["sound"]);
    assert!(!sandbox.project.join("lone").exists());

    let (files, config) = (plugin.snapshot(), sandbox.codex.read_bytes("config.toml"));
    let patched = wine.run(&["patch", "--format=json"]).exits(1).json();
    assert!(
        patched["findings"]
            .as_array()
            .unwrap()
            .iter()
            .all(|it| it["rule"] == "unapproved"),
        "{patched:#}"
    );
    let written =
        plugin.read_json("hooks/hooks.json")["hooks"]["UserPromptSubmit"][0]["hooks"].take();
    assert_eq!(written[0]["commandWindows"], own[0]["commandWindows"]);
    assert_eq!(written[1]["command"], own[1]["command"]);

    let repaired = wine.codex(&model);
    assert_eq!(blocked(&repaired), [true, false], "{repaired:?}");
    assert_all_work(sandbox, &names);
    assert!(sandbox.project.join("lone").exists());

    wine.run(&["restore"]).exits(0);
    files.assert_unchanged();
    assert_eq!(sandbox.codex.read_bytes("config.toml"), config);
}

#[test]
fn approvals_under_wine() {
    let wine = Wine::new();
    let sandbox = &wine.sandbox;
    let own = |name: &str| {
        handlers(
            "Stop",
            [json!({"command": "echo unix", "commandWindows": format!("echo {name}")})],
        )
    };
    let [kept, edited] = ["kept", "edited"].map(|name| sandbox.codex_plugin(name, &own(name)));
    kept.write("a/b", "");
    sandbox.codex_hooks(&own("user"));
    sandbox
        .project
        .write_json(".codex/hooks.json", &own("project"));
    sandbox.codex_trusts_project();
    approve_all(sandbox, &wine.codex_list());
    wine.codex_list();
    edited.write("note", "");

    let [list, status] =
        ["list", "status"].map(|verb| wine.run(&[verb, "codex", "--format=json"]).json());
    let real = theirs(&wine.codex_list());
    assert_eq!(
        real.values().collect::<Vec<_>>(),
        ["modified", "trusted", "trusted", "trusted"],
        "{real:?}"
    );
    assert_eq!(ours(&list, &status), real);
}
