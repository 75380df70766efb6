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
    call(
        sandbox,
        agent,
        "Write",
        json!({"file_path": path, "content": "x"}),
    )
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
        assert_eq!(
            output.json()["hookSpecificOutput"]["permissionDecision"],
            "deny",
            "{output:?}"
        );
    }
    !output.stdout.is_empty()
}

#[track_caller]
fn assert_writes(sandbox: &Sandbox, agent: &str, allowed: &[&str], denied: &[&str]) {
    for path in allowed.iter().chain(denied) {
        assert_eq!(
            denies(sandbox, write(sandbox, agent, path)),
            denied.contains(path),
            "{agent}: {path}"
        );
    }
}

#[test]
fn a_fenced_agent_writes_only_its_own_files() {
    let sandbox = fenced();
    let absolute = sandbox.spell(sandbox.project.join("docs/a/b.txt"));
    let allowed = ["README.md", "docs/a.txt", &absolute, "src/../docs/.a"];
    let denied = [
        "src/a.md",
        "docs/../src/a.rs",
        "docs2/a",
        "../a.md",
        "~/a.md",
        "a.md/b",
    ];
    assert_writes(&sandbox, "writer", &allowed, &denied);
    assert_writes(
        &sandbox,
        "builder",
        &["src/a.rs", "../out/a/b"],
        &["../a", "../project2/a", "hooks/a.sh"],
    );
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
        assert_writes(
            &sandbox,
            agent,
            &["src/a.rs", "hooks/old/a.sh", "secrets2", "../a"],
            &denied,
        );
        assert!(!denies(
            &sandbox,
            call(&sandbox, agent, "Bash", json!({"command": "ls"}))
        ));
    }
}

#[test]
#[cfg(unix)] // Symlinks.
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
    let denied = [
        "docs/code/a.rs",
        "docs/dangling",
        "docs/code/../a.rs",
        "docs/new/../code/a.rs",
    ];
    assert_writes(
        &sandbox,
        "writer",
        &["manual/a.txt", "docs/loop/a"],
        &denied,
    );
    assert_writes(
        &sandbox,
        "main",
        &["docs/code/a.rs"],
        &["docs/policy", "hooks/a.sh", "tools/a.sh"],
    );

    let alias = sandbox.root.symlink("alias", "project");
    sandbox.set_env("CLAUDE_PROJECT_DIR", alias);
    assert_writes(
        &sandbox,
        "writer",
        &["docs/a", "../alias/docs/a"],
        &["../alias/src/a"],
    );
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
    assert!(
        denies_in(".claude/worktrees/w", "src/a.md") && !denies_in(".claude/worktrees/w", "docs/a")
    );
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
            denied("writer", tool, json!({key: "a.rs"}))
                && !denied("writer", tool, json!({key: "a.md"})),
            "{tool}"
        );
    }
    assert!(denied(
        "writer",
        "mcp__files__move_file",
        json!({"source": "a.rs", "destination": "a.md"})
    ));
    assert!(denied("writer", "Write", json!({})));
    for tool in ["Read", "mcp__edit__read_file"] {
        assert!(
            !denied("writer", tool, json!({"file_path": "hooks/a.sh"})),
            "{tool}"
        );
    }
    for tool in ["Bash", "PowerShell", "Monitor"] {
        let input = json!({"command": "ls"});
        assert!(
            denied("writer", tool, input.clone()) && !denied("builder", tool, input),
            "{tool}"
        );
    }
    let half_an_emoji = write(&sandbox, "writer", "a.rs")
        .to_string()
        .replace("\"x\"", r#""\ud83d""#);
    assert!(denies(&sandbox, half_an_emoji));
}

#[test]
fn an_mcp_tool_that_writes_is_known_however_its_name_is_written() {
    let sandbox = fenced();
    let denied = |tool: &str, input| denies(&sandbox, call(&sandbox, "writer", tool, input));
    let writers = "Write Edit WriteFile multiEdit WRITE_FILE writefile write-file fs.write FSWrite write__file \
        multiedit overwrite_file str_replace_editor search_and_replace find_replace read_write_file mkdir rm \
        apply_diff file_writer add_file edit__write_file create_list put_file write2";
    for name in writers.split(' ') {
        let tool = format!("mcp__read__{name}");
        assert!(
            denied(&tool, json!({"path": "src/a"})) && !denied(&tool, json!({"path": "docs/a"})),
            "{name}"
        );
    }
    let readers = "Read ReadFile readfile get_edit_history listUpdates preview_edit editor_read_file credit \
        dispatch search_files directory_tree upload_file extract_text kubectl_apply put_object write__read_file";
    for name in readers.split(' ') {
        assert!(
            !denied(&format!("mcp__write__{name}"), json!({"path": "secrets/a"})),
            "{name}"
        );
    }
    assert!(denied("mcp_my_search_write_file", json!({"path": "src/a"})));
    assert!(!denied("mcp_edit_read_file", json!({"path": "src/a"})));
    for tool in ["mcp__a__str_replace_editor", "mcp__a__filesystem"] {
        assert!(
            denied(tool, json!({"command": "create", "path": "src/a"})),
            "{tool}"
        );
        assert!(
            !denied(tool, json!({"command": "view", "path": "src/a"})),
            "{tool}"
        );
    }
    assert!(denied(
        "mcp__a__write_file",
        json!({"command": "view", "path": "src/a"})
    ));
}

#[test]
fn every_path_that_an_mcp_tool_writes_counts_wherever_it_lies_in_the_input() {
    let sandbox = fenced();
    let uri = format!(
        "file://{}",
        sandbox
            .spell(sandbox.project.join("@/a.txt"))
            .replace(' ', "%20")
    );
    // `@` stands for the folder that decides.
    for (tool, input) in [
        ("write_file", json!({"filepath": "@/a"})),
        ("write_file", json!({"FileName": "@/a"})),
        ("write_file", json!({"target_file": "@/a"})),
        ("write_file", json!({"target": "@/a"})),
        ("write_file", json!({"uri": uri})),
        ("write_file", json!({"directory": "@", "filename": "a"})),
        ("write_file", json!({"cwd": "@", "path": "a"})),
        (
            "write_json",
            json!({"path": "@/a", "content": {"path": "/api"}}),
        ),
        (
            "write_files",
            json!({"files": [{"path": "docs/a"}, {"path": "@/a"}]}),
        ),
        (
            "write_files",
            json!({"files": [{"name": "@/a", "content": "b/c.d"}]}),
        ),
        ("write_files", json!({"files": {"docs/a": "x", "@/a": "y"}})),
        (
            "edit",
            json!({"request": {"edits": [{"file": "@/a", "old": "a/b.c", "new": "d/e.f"}]}}),
        ),
        (
            "edit_cell",
            json!({"notebookPath": "@/a", "source": "a/b.c"}),
        ),
        (
            "replace_text",
            json!({"pathInProject": "@/a", "projectPath": sandbox.project.as_str()}),
        ),
        (
            "replace_symbol",
            json!({"relative_path": "@/a", "name_path": "Shape/area"}),
        ),
        ("delete", json!({"files_to_delete": ["docs/a", "@/a"]})),
        ("create_directory", json!({"dir": "@/a"})),
        ("rename_file", json!({"path": "docs/a", "new_path": "@/a"})),
        (
            "rename_file",
            json!({"oldPath": "@/a", "newPath": "docs/a"}),
        ),
        ("rename_file", json!({"path": "docs/a", "new_name": "@/b"})),
        ("rename_file", json!({"path": "@/a", "new_name": "b"})),
        ("move_item", json!({"source": "@", "destination": "docs/a"})),
        ("move_item", json!({"from": "docs/a", "to": "@/a"})),
        ("move_file", json!({"path": "@/a", "directory": "docs"})),
        ("create_folder", json!({"base_path": "@/a"})),
        ("mv", json!({"src": "@/a", "dst": "docs/a"})),
        (
            "move_files",
            json!({"moves": [{"from": "docs/a", "to": "@/a"}]}),
        ),
        (
            "move_files",
            json!({"sources": ["@/a"], "target": "docs/b"}),
        ),
        (
            "copy_file",
            json!({"source_path": "secrets/a", "destination_path": "@/a"}),
        ),
        (
            "copy_file",
            json!({"source": {"path": "secrets/a"}, "target": {"path": "@/a"}}),
        ),
        (
            "apply_patch",
            json!({"patch": "--- /dev/null\n+++ b/@/a\n"}),
        ),
    ] {
        for (folder, is_denied) in [("src", true), ("docs", false)] {
            let input: Value =
                serde_json::from_str(&input.to_string().replace('@', folder)).unwrap();
            let payload = call(
                &sandbox,
                "writer",
                &format!("mcp__a__{tool}"),
                input.clone(),
            );
            assert_eq!(denies(&sandbox, payload), is_denied, "{tool} {input}");
        }
    }
    for (tool, input) in [
        ("move_issue", json!({"from": "open", "to": "done"})),
        ("create_draft", json!({"to": "a@example.com"})),
        ("update_page", json!({"uri": "https://example.com/a.html"})),
    ] {
        assert!(
            !denies(
                &sandbox,
                call(&sandbox, "writer", &format!("mcp__a__{tool}"), input)
            ),
            "{tool}"
        );
    }
}

#[test]
fn a_pattern_that_names_a_folder_covers_its_files() {
    let sandbox = fenced();
    let policy = r#"
        protected = ["{infra,deploy}", "**/secrets", "packages/*/dist", "env-?", "keys/*", "{a/,b/{c,d}}", "{~/x,y}"]
        agents.writer.write = ["{docs,site}", "packages/*/notes", "top/*", "{lib,*.md}", "v[12]"]
    "#;
    sandbox.project.write("scope.toml", policy);
    let denied = [
        "infra/main.tf",
        "deploy/a/b",
        "secrets/key",
        "x/y/secrets/z/key",
        "packages/a/dist/x.js",
        "env-1/a",
        "keys/old/a",
        "a/a",
        "b/d/a",
        "~/x/a",
    ];
    assert_writes(
        &sandbox,
        "main",
        &["infra2/a", "x/secrets2/a", "packages/a/b/dist/x", "b/e/a"],
        &denied,
    );
    let allowed = [
        "site/a/b",
        "packages/a/notes/b/c",
        "top/a",
        "lib/a/b",
        "v1/a",
    ];
    assert_writes(
        &sandbox,
        "writer",
        &allowed,
        &["top/a/b", "a.md/b", "packages/a/src/b", "docs/secrets/a"],
    );
}

#[test]
fn the_policy_and_what_it_protects_are_safe_in_every_worktree() {
    let mut sandbox = fenced();
    sandbox
        .project
        .write(".git/worktrees/linked/commondir", "../..\n");
    sandbox
        .root
        .write("linked/.git", "gitdir: ../project/.git/worktrees/linked\n");
    sandbox.root.folder("other/.git");
    let mut payload = write(&sandbox, "builder", "scope.toml");
    payload["cwd"] = sandbox
        .project
        .folder(".claude/worktrees/w")
        .as_str()
        .into();
    run(&sandbox, &[], payload).prints("is the policy");
    let denied = [
        ".claude/worktrees/w/scope.toml",
        ".claude/worktrees/w/hooks/a.sh",
        "../linked/scope.toml",
        "../linked/secrets/a",
    ];
    assert_writes(
        &sandbox,
        "main",
        &["../linked/a", "../other/scope.toml", "docs/scope.toml"],
        &denied,
    );

    sandbox.root.write("linked/scope.toml", POLICY);
    sandbox.set_env("CLAUDE_PROJECT_DIR", sandbox.root.join("linked"));
    assert_writes(&sandbox, "main", &["src/a"], &["scope.toml", "hooks/a.sh"]);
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
    let patch =
        |line: &str| format!("*** Begin Patch\r\n*** Update File: a.md\r\n{line}\r\n*** End Patch");
    assert!(!denied(
        "writer",
        "apply_patch",
        patch("+*** Add File: a.rs")
    ));
    for header in [
        "*** Add File",
        "*** Update File",
        "*** Delete File",
        "*** Move to",
        "  *** Add File",
    ] {
        assert!(
            denied("writer", "apply_patch", patch(&format!("{header}: a.rs"))),
            "{header}"
        );
    }
    assert!(denied(
        "main",
        "Bash",
        format!(
            "apply_patch <<'E'\n{}\nE",
            patch("*** Delete File: hooks/a.sh")
        )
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
        run(&sandbox, &[], payload)
            .stdout
            .starts_with(r#"{"decision":"deny""#)
    };
    for tool in ["write_file", "replace"] {
        assert!(
            ["hooks/a.sh", "@hooks/a.sh", "hooks/a%2Esh"]
                .iter()
                .all(|path| denied(tool, *path)),
            "{tool}"
        );
        assert!(!denied(tool, "100%.md"), "{tool}");
    }
    assert!(denied("replace", "a.sh") && !denied("write_file", "a.sh"));
}

#[test]
fn a_policy_is_read_however_it_was_saved() {
    let sandbox = fenced();
    let text = format!(
        "\u{feff}{}",
        POLICY.replace('\n', "\r\n").replace("docs/**", r"docs\\**")
    );
    for bytes in [
        text.clone().into_bytes(),
        text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ] {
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
        let notice = run(&sandbox, &[], &payload)
            .prints("scope.toml")
            .prints(cause)
            .json();
        assert_eq!(
            notice.as_object().unwrap().keys().collect::<Vec<_>>(),
            ["systemMessage"]
        );
        assert_eq!(run(&sandbox, &[], &payload).stdout, "");
        run(&sandbox, &["--on-failure", "block"], &payload)
            .prints(r#""permissionDecision":"deny""#)
            .prints(cause);

        let records = || {
            sandbox
                .home
                .join(".hookwright/failures")
                .read_dir()
                .unwrap()
                .count()
        };
        assert_eq!(records(), 1);
        sandbox.project.write("scope.toml", POLICY);
        assert!(denies(&sandbox, &payload) && records() == 0);
    }
    run(&fenced(), &["--on-failure", "block"], "{")
        .prints("\"deny\"")
        .prints("not JSON");
}
