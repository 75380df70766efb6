//! What `guard write-scope` denies, and to whom.

use crate::support::{Output, Sandbox, Value, json};

const POLICY: &str = r#"
protected = ["hooks/*.sh", "secrets", "~/.ssh/**"]

[agents.writer]
write = ["docs/**", "*.md"]

[agents.builder]
write = ["**", "../out/"]
shell = true

[agents.reader]
"#;

fn fenced() -> Sandbox {
    let mut sandbox = Sandbox::new();
    sandbox.project.write("scope.toml", POLICY);
    sandbox.project.folder(".git");
    sandbox.set_env("CLAUDE_PROJECT_DIR", sandbox.project.clone());
    sandbox
}

fn call(sandbox: &Sandbox, agent: &str, tool: &str, input: Value) -> Value {
    let mut payload = json!({
        "session_id": "abc", "hook_event_name": "PreToolUse", "cwd": sandbox.project.as_str(), "tool_name": tool,
        "tool_input": input,
    });
    if agent != "main" {
        payload["agent_type"] = agent.into();
    }
    payload
}

fn write(sandbox: &Sandbox, agent: &str, path: &str) -> Value {
    call(sandbox, agent, "Write", json!({"file_path": path, "content": "x"}))
}

fn run(sandbox: &Sandbox, flags: &[&str], payload: impl ToString) -> Output {
    let args = [&["guard", "write-scope", "--policy", "scope.toml"], flags].concat();
    sandbox.run_with_stdin(&args, payload.to_string()).exits(0)
}

/// Anything but silence or a denial fails the test.
#[track_caller]
fn denies(sandbox: &Sandbox, payload: impl ToString) -> bool {
    let output = run(sandbox, &[], payload);
    if !output.stdout.is_empty() {
        assert_eq!(output.json()["hookSpecificOutput"]["permissionDecision"], "deny", "{output:?}");
    }
    !output.stdout.is_empty()
}

#[track_caller]
fn assert_writes(sandbox: &Sandbox, agent: &str, allowed: &[&str], denied: &[&str]) {
    for path in allowed.iter().chain(denied) {
        assert_eq!(denies(sandbox, write(sandbox, agent, path)), denied.contains(path), "{agent}: {path}");
    }
}

#[test]
fn a_fenced_agent_writes_only_its_own_files() {
    let sandbox = fenced();
    let absolute = sandbox.spell(sandbox.project.join("docs/a/b.txt"));
    let allowed = ["README.md", "docs/a.txt", &absolute, "src/../docs/.a"];
    let denied = ["src/a.md", "docs/../src/a.rs", "docs2/a", "../a.md", "~/a.md", "a.md/b"];
    assert_writes(&sandbox, "writer", &allowed, &denied);
    assert_writes(&sandbox, "builder", &["src/a.rs", "../out/a/b"], &["../a", "../project2/a", "hooks/a.sh"]);
    assert_writes(&sandbox, "reader", &[], &["README.md"]);
    run(&sandbox, &[], write(&sandbox, "writer", "src/a.rs"))
        .prints("the agent `writer` may not write `src")
        .prints("It may write only `docs/**`, `*.md`.");
}

#[test]
fn everyone_else_meets_only_what_is_protected() {
    let sandbox = fenced();
    for agent in ["main", "unlisted"] {
        let denied = [
            "hooks/a.sh",
            "hooks/a.sh ",
            "a/../hooks/a.sh",
            "~/../hooks/a.sh",
            "secrets/a/b",
            "~/.ssh/config",
            "./scope.toml",
        ];
        assert_writes(&sandbox, agent, &["src/a.rs", "hooks/old/a.sh", "secrets2", "../a"], &denied);
        assert!(!denies(&sandbox, call(&sandbox, agent, "Bash", json!({"command": "ls"}))));
    }
}

#[cfg(unix)]
#[test]
fn a_link_counts_for_where_it_leads() {
    let mut sandbox = fenced();
    sandbox.project.folder("src/deep");
    sandbox.project.folder("tools");
    for (link, target) in [
        ("docs/code", "../src/deep"),
        ("docs/dangling", "../src/new.rs"),
        ("docs/policy", "../scope.toml"),
        ("docs/loop", "loop"),
        ("manual", "docs"),
        ("hooks", "tools"),
    ] {
        sandbox.project.symlink(link, target);
    }
    let denied = ["docs/code/a.rs", "docs/dangling", "docs/code/../a.rs", "docs/new/../code/a.rs"];
    assert_writes(&sandbox, "writer", &["manual/a.txt", "docs/loop/a"], &denied);
    assert_writes(&sandbox, "main", &["docs/code/a.rs"], &["docs/policy", "hooks/a.sh", "tools/a.sh"]);

    let alias = sandbox.root.symlink("alias", "project");
    sandbox.set_env("CLAUDE_PROJECT_DIR", alias);
    assert_writes(&sandbox, "writer", &["docs/a", "../alias/docs/a"], &["../alias/src/a"]);
}

#[test]
fn paths_start_at_the_agents_folder_and_patterns_at_its_project_or_worktree() {
    let sandbox = fenced();
    let denies_in = |folder: &str, path: &str| {
        let mut payload = write(&sandbox, "writer", path);
        payload["cwd"] = sandbox.project.folder(folder).as_str().into();
        denies(&sandbox, payload)
    };
    assert!(denies_in("src", "a.md") && !denies_in("src", "../a.md"));
    assert!(denies_in(".claude/worktrees/w", "src/a.md") && !denies_in(".claude/worktrees/w", "docs/a"));
}

#[test]
fn every_tool_that_writes_or_runs_is_covered() {
    let sandbox = fenced();
    let denied = |agent, tool, input| denies(&sandbox, call(&sandbox, agent, tool, input));
    for (tool, key) in [
        ("Edit", "file_path"),
        ("MultiEdit", "file_path"),
        ("NotebookEdit", "notebook_path"),
        ("mcp__files__write_file", "path"),
        ("mcp__files__createFile", "filePath"),
    ] {
        assert!(
            denied("writer", tool, json!({key: "a.rs"})) && !denied("writer", tool, json!({key: "a.md"})),
            "{tool}"
        );
    }
    assert!(denied("writer", "mcp__files__move_file", json!({"source": "a.rs", "destination": "a.md"})));
    assert!(denied("writer", "Write", json!({})));
    for tool in ["Read", "mcp__edit__read_file"] {
        assert!(!denied("writer", tool, json!({"file_path": "hooks/a.sh"})), "{tool}");
    }
    for tool in ["Bash", "PowerShell", "Monitor"] {
        let input = json!({"command": "ls"});
        assert!(denied("writer", tool, input.clone()) && !denied("builder", tool, input), "{tool}");
    }
    let half_an_emoji = write(&sandbox, "writer", "a.rs").to_string().replace("\"x\"", r#""\ud83d""#);
    assert!(denies(&sandbox, half_an_emoji));
}

#[test]
fn every_file_of_a_codex_patch_counts() {
    let mut sandbox = fenced();
    sandbox.set_env("CLAUDE_PROJECT_DIR", sandbox.home.clone());
    let denied = |agent, tool, command: String| {
        let mut payload = call(&sandbox, agent, tool, json!({"command": command}));
        payload["turn_id"] = "1".into();
        denies(&sandbox, payload)
    };
    let patch = |line: &str| format!("*** Begin Patch\r\n*** Update File: a.md\r\n{line}\r\n*** End Patch");
    assert!(!denied("writer", "apply_patch", patch("+*** Add File: a.rs")));
    for header in ["*** Add File", "*** Update File", "*** Delete File", "*** Move to", "  *** Add File"] {
        assert!(denied("writer", "apply_patch", patch(&format!("{header}: a.rs"))), "{header}");
    }
    assert!(denied(
        "main",
        "Bash",
        format!("apply_patch <<'E'\n{}\nE", patch("*** Delete File: hooks/a.sh"))
    ));
}

#[test]
fn gemini_is_denied_in_its_own_form_whatever_it_makes_of_a_path() {
    let sandbox = fenced();
    sandbox.project.write("hooks/a.sh", "old");
    sandbox.project.write("100%.md", "old");
    let denied = |tool, path| {
        let mut payload = call(&sandbox, "main", tool, json!({"file_path": path}));
        payload["hook_event_name"] = "BeforeTool".into();
        payload["tool_input"]["old_string"] = (tool == "replace").then_some("old").into();
        run(&sandbox, &[], payload).stdout.starts_with(r#"{"decision":"deny""#)
    };
    for tool in ["write_file", "replace"] {
        assert!(
            ["hooks/a.sh", "@hooks/a.sh", "hooks/a%2Esh"].iter().all(|path| denied(tool, *path)),
            "{tool}"
        );
        assert!(!denied(tool, "100%.md"), "{tool}");
    }
    assert!(denied("replace", "a.sh") && !denied("write_file", "a.sh"));
}

#[test]
fn a_policy_is_read_however_it_was_saved() {
    let sandbox = fenced();
    let text = format!("\u{feff}{}", POLICY.replace('\n', "\r\n").replace("docs/**", r"docs\\**"));
    for bytes in [text.clone().into_bytes(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        sandbox.project.write("scope.toml", bytes);
        assert_writes(&sandbox, "writer", &["docs/a"], &["src/a"]);
    }
}

#[test]
fn an_unusable_policy_passes_with_one_notice_or_denies() {
    for (policy, cause) in [
        (None, "it does not exist"),
        (Some("protected = ["), "line 1"),
        (Some("\n[agent.writer]"), "line 2: unknown field `agent`"),
        (Some("protected = ['a[']"), "unclosed character class"),
        (Some("version = 2"), "version 2"),
    ] {
        let sandbox = fenced();
        sandbox.project.remove("scope.toml");
        policy.map(|text| sandbox.project.write("scope.toml", text));
        let payload = write(&sandbox, "writer", "a.rs");
        let notice = run(&sandbox, &[], &payload).prints("scope.toml").prints(cause).json();
        assert_eq!(notice.as_object().unwrap().keys().collect::<Vec<_>>(), ["systemMessage"]);
        assert_eq!(run(&sandbox, &[], &payload).stdout, "");
        run(&sandbox, &["--on-failure", "block"], &payload)
            .prints(r#""permissionDecision":"deny""#)
            .prints(cause);

        let records = || sandbox.home.join(".hookwright/failures").read_dir().unwrap().count();
        assert_eq!(records(), 1);
        sandbox.project.write("scope.toml", POLICY);
        assert!(denies(&sandbox, &payload) && records() == 0);
    }
    run(&fenced(), &["--on-failure", "block"], "{").prints("\"deny\"").prints("not JSON");
}
