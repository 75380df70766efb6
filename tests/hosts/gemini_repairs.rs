//! The real Gemini CLI: dead before `patch`, working after it, and as before after `restore`.

use crate::lab::{Gemini, Model, Reply};
use crate::recorded::{ARGUMENTS, GUARD, PYTHON, SHELL, assert_all_work, ran};
use crate::support::{Sandbox, handlers, hooks, json};

fn blocked(sandbox: &Sandbox) -> Vec<bool> {
    let model = Model::new([
        Reply::shell("touch forbidden"),
        Reply::shell("touch allowed"),
    ]);
    let session = Gemini(sandbox).turn(&model);
    session.tools().iter().map(|call| call.blocked).collect()
}

#[test]
fn dead_hooks_work_after_patch_and_a_guard_blocks() {
    let mut sandbox = Sandbox::new();
    sandbox.project = sandbox.root.folder("my project");
    sandbox.link_tools(&["python3"]);
    let names = [
        "sound",
        "bare",
        "unquoted",
        "separator",
        "python",
        "foreign",
        "twice",
        "single",
        "flat",
    ];
    let with_arguments = |command: &str| format!("{command} {ARGUMENTS}");
    let commands = [
        r#""${extensionPath}/record.sh" sound"#,
        "${extensionPath}/record.sh unquoted",
        "sh ${extensionPath}${/}crlf.sh separator",
        r#"python "${extensionPath}${/}record.py" python"#,
        r#""${CLAUDE_PLUGIN_ROOT}/record.sh" foreign"#,
    ]
    .map(with_arguments);
    let declared = hooks("SessionStart", &commands.each_ref().map(String::as_str));
    let extension = Gemini(&sandbox).install_extension("faults", &declared);
    extension.script("record.sh", SHELL);
    extension.write("crlf.sh", SHELL.replace('\n', "\r\n"));
    extension.write("record.py", PYTHON);

    sandbox.project.script("record.sh", SHELL);
    sandbox
        .bin
        .script("guard", GUARD.replace("case", "sleep 1; case"));
    let commands = [
        "$GEMINI_PROJECT_DIR/record.sh bare",
        r#""$GEMINI_PROJECT_DIR"/record.sh twice"#,
        "'$CLAUDE_PROJECT_DIR/record.sh' single",
    ]
    .map(with_arguments);
    let mut settings = hooks("SessionStart", &commands.each_ref().map(String::as_str));
    let flat =
        json!({"type": "command", "command": with_arguments("$GEMINI_PROJECT_DIR/record.sh flat")});
    settings["hooks"]["SessionStart"]
        .as_array_mut()
        .unwrap()
        .push(flat);
    settings["hooks"]["BeforeTool"] =
        handlers("BeforeTool", [json!({"command": "guard", "timeout": 60})])["hooks"]["BeforeTool"]
            .take();
    let text = format!("// mine\r\n{settings:#}").replace("\"hooks\": {", "/* all */ \"hooks\": {");
    sandbox.gemini.write("settings.json", &text);

    assert_eq!(blocked(&sandbox), [false, false]);
    assert_eq!(ran(&sandbox, &names), ["sound", "bare"]);

    let files = extension.snapshot();
    sandbox.run(&["patch"]).exits(0);
    let patched = sandbox.gemini.read("settings.json");
    assert!(
        patched.starts_with("// mine\r\n") && patched.contains("/* all */"),
        "{patched}"
    );
    assert_eq!(blocked(&sandbox), [true, false]);
    assert_all_work(&sandbox, &names);

    sandbox.run(&["restore"]).exits(0);
    files.assert_unchanged();
    assert_eq!(sandbox.gemini.read("settings.json"), text);
}

#[test]
fn a_hook_that_cannot_start_stops_blocking_every_call() {
    let sandbox = Sandbox::new();
    let settings = hooks(
        "BeforeTool",
        &["no-such-linter --strict", r#"bash "$HOME/gone.sh""#],
    );
    sandbox.gemini_settings(&settings);
    assert_eq!(blocked(&sandbox), [true, true]);

    sandbox
        .gemini
        .write("settings.json", format!("\u{feff}{settings}"));
    assert_eq!(Gemini(&sandbox).turn(&Model::default()).output.code, 52);
    sandbox
        .run(&["status", "--verbose"])
        .exits(1)
        .prints("Gemini CLI refuses to start");
    sandbox.run(&["patch"]).exits(1).prints("2 off");
    assert_eq!(blocked(&sandbox), [false, false]);

    sandbox.home.remove(".hookwright");
    assert_eq!(blocked(&sandbox), [false, false]);
}
