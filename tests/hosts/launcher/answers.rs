//! The launcher pastes and answers as the real hosts expect.

use crate::lab::{Claude, Codex, Copilot, Gemini, Model};
use crate::support::{PRODUCT, Sandbox, find_tool, handlers, hooks, json};

#[test]
fn a_permission_request_is_refused_by_a_hook_that_fails_closed_or_blocks_as_json() {
    let allows = json!({"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": {"behavior": "allow"}}});
    for (words, is_refused) in [
        ("-c 'exit 2'", false),
        ("--on-failure block -- ./gone", true),
        ("--block-as-json -c 'echo gone >&2; exit 2'", true),
    ] {
        let sandbox = Sandbox::new();
        // Nobody answers the prompt of a headless run, so a second hook does, later than the first.
        let commands = [
            format!("'{PRODUCT}' run --host claude {words}"),
            format!("sleep 2; echo '{allows}'"),
        ];
        sandbox.local_settings(&hooks("PermissionRequest", &[&commands[0], &commands[1]]));
        sandbox.user_settings(&json!({"permissions": {"ask": ["Bash(touch *)"]}}));
        let session = Claude(&sandbox).turn(&Model::runs("touch x"));
        assert_eq!(
            sandbox.project.join("x").exists(),
            !is_refused,
            "{words}: {session:?}"
        );
        if is_refused {
            assert!(
                session.tool().result.contains("gone"),
                "{words}: {session:?}"
            );
            let session = Copilot(&sandbox).turn(&Model::runs("touch x"));
            assert!(
                session.tool().blocked && !sandbox.project.join("x").exists(),
                "{words}: {session:?}"
            );
        }
    }
}

#[test]
fn a_launcher_with_no_arguments_warns_and_blocks_nothing_even_below_copilot() {
    let mut sandbox = Sandbox::new();
    sandbox.set_env("COPILOT_CLI", "1");
    let bare = |event| handlers(event, [json!({"command": PRODUCT})]);
    sandbox.user_settings(&bare("PreToolUse"));
    sandbox.gemini_settings(&bare("BeforeTool"));
    Codex(&sandbox).install_plugin("bare", &bare("PreToolUse"));
    let model = Model::runs("touch x");
    for session in [
        Claude(&sandbox).turn(&model),
        Codex(&sandbox).turn(&model),
        Gemini(&sandbox).turn(&model),
    ] {
        assert!(!session.tool().blocked, "{session:?}");
        assert!(
            session.hooks[0]
                .record
                .to_string()
                .contains("without arguments"),
            "{session:?}"
        );
    }
}

#[test]
fn a_hook_of_geminis_gets_the_same_words_once_it_is_wrapped() {
    let mut sandbox = Sandbox::with_home("O'Neil B");
    sandbox.project = sandbox.root.folder("my project");
    sandbox.set_env("EMPTY", "");
    let python = find_tool("python3").unwrap();
    let words = "$GEMINI_CWD \"$GEMINI_CWD\" $GEMINI_CWD_x \"${GEMINI_CWD}\" ${GEMINI_CWD:-unset} $GEMINI_PROJECT_DIR \
                 $CLAUDE_PROJECT_DIR ${x:-default} 'a$EMPTY' '$LANG' '${LANG}'";
    let command = |file| {
        let unstable = "$GEMINI_PLANS_DIR '$GEMINI_SESSION_ID'";
        let print =
            "import sys; print(sys.argv[3:], len(sys.argv[2]), sys.argv[1].split(\".gemini\")[0])";
        hooks(
            "BeforeTool",
            &[&format!(
                "x=mine; python3 -c '{print}' {unstable} {words} > {file}"
            )],
        )
    };
    sandbox.gemini_settings(&command("settings"));
    Gemini(&sandbox).install_extension("demo", &command("extension"));
    let printed = || {
        Gemini(&sandbox).turn(&Model::runs("true"));
        ["settings", "extension"]
            .map(|file| (sandbox.project.read(file), sandbox.project.remove(file)).0)
    };
    sandbox.bin.symlink("python3", &python);
    let unwrapped = printed();
    assert!(
        unwrapped[0].contains("'default'") && unwrapped[1].contains("'mine'"),
        "{unwrapped:?}"
    );
    sandbox.bin.remove("python3");
    sandbox.bin.symlink("python", &python);
    sandbox
        .run(&["patch", "gemini", "--rule", "dead-interpreter", "--verbose"])
        .prints("repaired[dead-interpreter]");
    assert_eq!(printed(), unwrapped);
}
