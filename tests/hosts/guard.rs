//! The built-in guards under the real hosts.

use std::path::PathBuf;
use std::{env, fs};

use crate::lab::{Claude, Codex, Gemini, Model, Reply, Session, Wine, installed};
use crate::support::{
    PRODUCT, Sandbox, Value, feed, handlers, hooks, json, json_lines, leaked_call,
};

const POLICY: &str = "protected = ['hooks/*.sh']\n[agents.writer]\nwrite = ['docs/**']\n";

fn leak() -> Reply {
    Reply::text(&leaked_call())
}

fn claude_guards(sandbox: &Sandbox, program: &str) {
    let stop = json!({"command": program, "args": ["guard", "stop", "--host", "claude"]});
    let fence =
        json!({"command": program, "args": ["guard", "write-scope", "--policy", "scope.toml"]});
    let mut settings = handlers("Stop", [stop]);
    settings["hooks"]["SubagentStop"] = settings["hooks"]["Stop"].clone();
    settings["hooks"]["PreToolUse"] = handlers("PreToolUse", [fence])["hooks"]["PreToolUse"].take();
    sandbox.user_settings(&settings);
    sandbox.project.write("scope.toml", POLICY);
}

/// Both guards in shell form, on a host's events for the end of a turn and for a tool call.
fn shell_guards(sandbox: &Sandbox, [turn_end, tool_call]: [&str; 2]) -> Value {
    sandbox.project.write("scope.toml", POLICY);
    let mut file = hooks(turn_end, &[&format!("'{PRODUCT}' guard stop")]);
    let mut fence = hooks(
        tool_call,
        &[&format!(
            "'{PRODUCT}' guard write-scope --policy scope.toml"
        )],
    );
    file["hooks"][tool_call] = fence["hooks"][tool_call].take();
    file
}

/// Each line of the guard's log, as `block leak` or `give-up empty`.
fn logged(sandbox: &Sandbox) -> Vec<String> {
    let log = fs::read_to_string(sandbox.home.join(".claude/stop-guard.log")).unwrap_or_default();
    let describe = |line: &Value| {
        let death = if line["signature"] == "empty-end_turn" {
            "empty"
        } else {
            "leak"
        };
        format!("{} {death}", line["action"].as_str().unwrap())
    };
    json_lines(&log).iter().map(describe).collect()
}

/// A leak, a second after progress, and a double empty turn after more.
fn three_deaths() -> Vec<Reply> {
    let (first, second, empty) = (
        Reply::shell("touch first"),
        Reply::shell("touch second"),
        Reply::empty,
    );
    vec![
        leak(),
        first,
        leak(),
        second,
        empty(),
        empty(),
        Reply::text("all over"),
    ]
}

#[track_caller]
fn assert_rescued(sandbox: &Sandbox, session: &Session) {
    assert_eq!(
        logged(sandbox),
        ["block leak", "block leak", "block empty"],
        "{session:?}"
    );
    assert!(
        sandbox.project.join("first").exists() && sandbox.project.join("second").exists(),
        "{session:?}"
    );
    assert!(
        session.model_saw("written out as text") && session.model_saw("your last turn was empty")
    );
}

#[test]
fn claude_is_rescued_three_times_in_one_prompt() {
    let sandbox = Sandbox::new();
    claude_guards(&sandbox, PRODUCT);
    let session = Claude(&sandbox).turn(&Model::new(three_deaths()));
    assert_rescued(&sandbox, &session);
    assert_eq!(session.requests.len(), 7);
}

#[test]
fn claudes_endless_leaks_end_even_with_no_transcript() {
    for flags in [&["hi"][..], &["hi", "--no-session-persistence"]] {
        let sandbox = Sandbox::new();
        claude_guards(&sandbox, PRODUCT);
        let session = Claude(&sandbox).turn_with(&Model::default().afterwards(leak()), flags);
        assert_eq!(logged(&sandbox), ["block leak", "give-up leak"]);
        assert_eq!(session.requests.len(), 2);
    }
}

#[test]
fn claudes_turns_without_a_last_message_are_not_all_empty() {
    let thinking = || Reply::empty().with("thinking", "hm");
    let answer = || Reply::empty().with("text", json!(["Done.", " "]));
    let refusal = Reply::empty().with("stop_reason", "refusal");
    for replies in [
        [answer(), answer()],
        [thinking(), thinking()],
        [Reply::empty(), refusal],
    ] {
        let sandbox = Sandbox::new();
        claude_guards(&sandbox, PRODUCT);
        let session = Claude(&sandbox).turn(&Model::new(replies));
        assert!(
            logged(&sandbox).is_empty() && !session.model_saw("hookwright: "),
            "{session:?}"
        );
    }
}

#[test]
fn claude_in_a_terminal_is_judged_by_the_turn_that_ends() {
    let sandbox = Sandbox::new();
    claude_guards(&sandbox, PRODUCT);
    // Another hook counts the stops, which a screen does not show.
    sandbox.project_settings(&hooks("Stop", &["echo >>stops"]));
    let answer_then_blank = Reply::empty().with("text", json!(["a sound answer", " "]));
    let later = [
        leak(),
        leak(),
        Reply::text("a clean answer"),
        answer_then_blank,
        leak(),
        Reply::text("the end"),
    ];
    // No real model answers within the transcript's lag.
    let replies = three_deaths()
        .into_iter()
        .chain(later)
        .map(|reply| reply.with("delay_ms", 200));
    let terminal = Claude(&sandbox).terminal(&Model::new(replies));
    let prompt = |text: &str, stops: usize| {
        terminal.enter(text);
        terminal.wait_until("the stops", || {
            fs::read(sandbox.project.join("stops")).is_ok_and(|file| file.len() == stops)
                && !terminal.screen().contains("esc to interrupt")
        });
    };
    prompt("first prompt", 4);
    assert_rescued(&sandbox, &terminal.session());
    prompt("second prompt", 6);
    prompt("third prompt", 7);
    prompt("fourth prompt", 8);
    prompt("fifth prompt", 10);
    terminal.wait_for("the end");
    assert_eq!(
        logged(&sandbox)[3..],
        ["block leak", "give-up leak", "block leak"]
    );
}

#[test]
fn claudes_subagent_is_fenced_and_rescued() {
    let sandbox = Sandbox::new();
    claude_guards(&sandbox, PRODUCT);
    sandbox.claude.write(
        "agents/writer.md",
        "---\nname: writer\ndescription: Writes docs\n---\nWrite docs.\n",
    );
    let write = |name: &str| {
        Reply::tool(
            "Write",
            json!({"file_path": sandbox.project.join(name), "content": "x"}),
        )
    };
    let task = json!({"subagent_type": "writer", "description": "docs", "prompt": "WRITE-DOCS", "run_in_background": false});
    let subagent = [
        write("src/a.rs"),
        Reply::shell("touch ran"),
        leak(),
        write("docs/a.md"),
        Reply::empty(),
        Reply::empty(),
    ];
    let model = Model::new([
        Reply::tool("Agent", task),
        write("hooks/a.sh"),
        write("src/b.rs"),
    ])
    .route("WRITE-DOCS", subagent);
    let session = Claude(&sandbox).turn(&model);

    let exists = ["src/a.rs", "ran", "hooks/a.sh", "docs/a.md", "src/b.rs"]
        .map(|name| sandbox.project.join(name).exists());
    assert_eq!(exists, [false, false, false, true, true], "{session:?}");
    assert!(
        Value::from(session.model_log.clone())
            .to_string()
            .contains("It may write only `docs/**`.")
    );
    assert_eq!(
        logged(&sandbox),
        ["block leak", "block empty"],
        "{session:?}"
    );
}

#[test]
fn codex_is_rescued_and_kept_from_protected_files() {
    let sandbox = Sandbox::new();
    sandbox.codex.write_json(
        "hooks.json",
        &shell_guards(&sandbox, ["Stop", "PreToolUse"]),
    );
    let add = |name: &str| Reply::adds_by_patch(&[name]);
    let replies = [
        leak(),
        add("hooks/a.sh"),
        add("a.md"),
        Reply::empty(),
        Reply::shell("true"),
    ];
    // Codex offers apply_patch only to a model that it knows.
    let args = ["--model=gpt-5.5", "--dangerously-bypass-hook-trust", "hi"];
    let session = Codex(&sandbox).exec_with(&Model::new(replies).afterwards(leak()), &args);
    assert_eq!(
        logged(&sandbox),
        ["block leak", "block empty", "block leak", "give-up leak"],
        "{session:?}"
    );
    assert_eq!(
        ["hooks/a.sh", "a.md"].map(|name| sandbox.project.join(name).exists()),
        [false, true],
        "{session:?}"
    );
    assert!(
        session
            .hooks
            .iter()
            .all(|hook| hook.record["status"] != "failed"),
        "{session:?}"
    );
}

#[test]
fn gemini_is_rescued_and_kept_from_protected_files() {
    let sandbox = Sandbox::new();
    sandbox.gemini.write_json(
        "settings.json",
        &shell_guards(&sandbox, ["AfterAgent", "BeforeTool"]),
    );
    sandbox.project.write("hooks/b.sh", "old");
    let edit = json!({"file_path": "b.sh", "instruction": "renew", "old_string": "old", "new_string": "new"});
    let write = |name: &str| Reply::tool("write_file", json!({"file_path": name, "content": "x"}));
    let replies = [
        leak(),
        write("@hooks/a%2Esh"),
        write("a.md"),
        Reply::empty(),
        Reply::tool("replace", edit),
    ];
    let session = Gemini(&sandbox).turn(&Model::new(replies).afterwards(leak()));
    assert_eq!(
        logged(&sandbox),
        ["block leak", "block empty", "block leak", "give-up leak"],
        "{session:?}"
    );
    assert_eq!(
        ["hooks/a.sh", "a.md"].map(|name| sandbox.project.join(name).exists()),
        [false, true],
        "{session:?}"
    );
    assert_eq!(sandbox.project.read("hooks/b.sh"), "old");
}

#[test]
fn wine_fences_and_rescues_claude() {
    let wine = Wine::new();
    let sandbox = &wine.sandbox;
    claude_guards(sandbox, r"C:\bin\hookwright.exe");
    let write = |path: &str| Reply::tool("Write", json!({"file_path": path, "content": "x"}));
    let protected = [
        r"C:\project\hooks\a.sh",
        "c:/PROJECT/docs/../Hooks/a.SH",
        "/c/project/hooks/a.sh",
        r"C:\project\SCOPE.toml",
    ];
    let replies = [leak()]
        .into_iter()
        .chain(protected.map(write))
        .chain([write(r"C:\project\a.md")]);
    let session = wine.claude(&Model::new(replies));
    assert_eq!(logged(sandbox), ["block leak"], "{session:?}");
    assert!(
        !sandbox.project.join("hooks").exists() && sandbox.project.join("a.md").exists(),
        "{session:?}"
    );
    assert!(
        session.tools()[..3]
            .iter()
            .all(|call| call.result.contains("is protected")),
        "{session:?}"
    );
    assert_eq!(sandbox.project.read("scope.toml"), POLICY);
}

#[test]
fn no_markdown_file_of_the_dependencies_or_the_lab_is_blocked() {
    let sandbox = Sandbox::new();
    let cargo = env::var_os("CARGO_HOME")
        .map_or_else(|| env::home_dir().unwrap().join(".cargo"), PathBuf::from);
    let mut find = sandbox.command("find");
    find.args([cargo.join("registry/src"), installed("")]);
    // Other tests make and delete their Wine machines in `boxes` meanwhile.
    find.args([
        "-path", "*/boxes", "-prune", "-o", "-name", "*.md", "-type", "f", "-print",
    ]);
    let files = feed(&mut find, "").stdout;
    assert!(files.lines().count() > 500, "{files}");
    for file in files.lines() {
        let text = String::from_utf8_lossy(&fs::read(file).unwrap()).into_owned();
        let payload = json!({"hook_event_name": "Stop", "last_assistant_message": text});
        assert_eq!(
            sandbox
                .run_with_stdin(&["guard", "stop"], payload.to_string())
                .exits(0)
                .stdout,
            "",
            "{file}"
        );
    }
}
