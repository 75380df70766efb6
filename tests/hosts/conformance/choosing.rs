//! Matchers, conditions and twins: each hook leaves a note, and the host and `fire` must leave the same notes.

use super::Host;
use crate::lab::{Codex, Copilot, Model, Reply, Session};
use crate::support::{Sandbox, Value, json};

#[rustfmt::skip]
const TOOL_MATCHERS: [&str; 28] = [
    "", "*", ".*", "Bash", "Read|Bash", "Read, Bash", "Bash, Read", "^B", "ash$", "Bas.", "B*", "bash", "Bas", "Read Bash",
    "Bash(echo *)", "Bash(", "*Bash", "(?i)bash", "(?!x)Bash", "Task", "Agent", "Write", "Edit|Write", "apply_patch",
    "run_shell_command", "shell", "^shell", "write_file|replace",
];
const OTHER_MATCHERS: [&str; 6] = [
    "",
    "startup",
    "resume",
    "startup|resume",
    "start.*",
    "nothing",
];
#[rustfmt::skip]
const CONDITIONS: [&str; 21] = [
    "Bash", "Bash(*)", "Bash(git *)", "Bash(git:*)", "Bash(git)", "Bash(git status)", "Bash(git*)", "Bash(* status)",
    "Bash(rm *)", "Bash(git *)|Bash(ls *)", "bash", "*", "Write", "Write(*.ts)", "Edit(*.ts)", "Write(src/**)",
    "Write(/src/**)", "Write(./src/a.ts)", "Write(a.ts)", "Write(//**/a.ts)", "Write(~/*.ts)",
];
#[rustfmt::skip]
const COMMANDS: [&str; 12] = [
    "git status", "git", "gitk", "ls && git status", "A=1 git status", "echo git status", "echo $(git status)",
    "timeout 5 git status", "if true; then git status; fi", "echo \"a; git status\"", "ls | git status > f", "$X status",
];
const OTHER_EVENTS: [&str; 3] = ["SessionStart", "UserPromptSubmit", "Stop"];

/// A tool's name and input.
type Call = (&'static str, Value);

/// A hook that notes its label and the call. It blocks a call, so that none of them runs.
fn noting(sandbox: &Sandbox, label: &str) -> Value {
    json!({"type": "command", "command": format!("sh {}/note.sh '{label}'", sandbox.root.as_str())})
}

fn groups(sandbox: &Sandbox, event: &str, matchers: &[&str]) -> Vec<Value> {
    let group = |matcher: &&str| json!({"matcher": matcher, "hooks": [noting(sandbox, &format!("{event} {matcher}"))]});
    matchers.iter().map(group).collect()
}

fn hooks(host: Host, sandbox: &Sandbox) -> Value {
    let (mut events, mut before) = (json!({}), groups(sandbox, "tool", &TOOL_MATCHERS));
    let with = |label: &str, key: &str, value: Value| {
        let mut handler = noting(sandbox, label);
        handler[key] = value;
        handler
    };
    let twins = [
        noting(sandbox, "twin"),
        with("twin", "timeout", 9000.into()),
        with("twin", "name", "other".into()),
    ];
    before.push(json!({"hooks": twins}));
    before.push(json!({"hooks": CONDITIONS.map(|rule| with(&format!("if {rule}"), "if", rule.into()))[..if host == Host::Claude { 21 } else { 3 }]}));
    events[host.event("PreToolUse")] = before.into();
    for event in OTHER_EVENTS {
        let mut groups = groups(sandbox, event, &OTHER_MATCHERS);
        groups.push(json!({"hooks": [with(&format!("{event} if"), "if", "Bash".into())]}));
        events[host.event(event)] = groups.into();
    }
    json!({"hooks": events})
}

fn take_notes(sandbox: &Sandbox) -> Vec<String> {
    let mut notes: Vec<_> = sandbox
        .root
        .read("notes")
        .lines()
        .map(String::from)
        .collect();
    sandbox.root.remove("notes");
    notes.sort();
    notes
}

fn assert_same_choice(
    host: Host,
    sandbox: &Sandbox,
    calls: &[Call],
    turn: impl FnOnce() -> Session,
) {
    let note = "payload=$(cat)\ncase $payload in *'\"tool_input\":{'*) call=${payload#*'\"tool_input\":{'} ;; esac\n\
        printf '%s <- %s\\n' \"$1\" \"${call%%[,\\}]*}\" >>\"$(dirname \"$0\")/notes\"\n[ -z \"$call\" ] || { echo no >&2; exit 2; }\n";
    sandbox.root.write("note.sh", note);
    host.declare(sandbox, &hooks(host, sandbox));
    let session = turn();
    let real = take_notes(sandbox);
    assert!(
        real.len() > 4 * calls.len() + OTHER_EVENTS.len(),
        "{real:?} in {session:?}"
    );
    for (tool, input) in calls {
        host.fire(
            sandbox,
            host.event("PreToolUse"),
            ".",
            &["--tool", tool, "--input", &input.to_string()],
        );
    }
    OTHER_EVENTS
        .iter()
        .for_each(|event| drop(host.fire(sandbox, host.event(event), ".", &[])));
    let ours = take_notes(sandbox);
    assert_same_notes(&real, &ours);
}

fn assert_same_notes(real: &[String], ours: &[String]) {
    let count = |notes: &[String], note| notes.iter().filter(|other| *other == note).count();
    let differing = real
        .iter()
        .chain(ours)
        .filter(|note| count(real, *note) != count(ours, *note));
    let differing: Vec<_> = differing
        .map(|note| {
            format!(
                "{note}: host {}, fire {}",
                count(real, note),
                count(ours, note)
            )
        })
        .collect();
    assert!(differing.is_empty(), "{}", differing.join("\n"));
}

fn model(calls: &[Call]) -> Model {
    Model::new(
        calls
            .iter()
            .map(|(tool, input)| match (*tool, input["command"].as_str()) {
                ("apply_patch", _) => Reply::tool(tool, input["command"].clone()),
                (_, Some(command)) => Reply::shell(command),
                _ => Reply::tool(tool, input.clone()),
            }),
    )
}

fn writing(tool: &'static str, sandbox: &Sandbox, name: &str) -> Call {
    (
        tool,
        json!({"file_path": sandbox.project.join(name), "content": "x"}),
    )
}

#[test]
fn claude_chooses_hooks_as_fire_does() {
    let sandbox = Sandbox::new();
    let mut calls = Vec::from(COMMANDS.map(|command| ("Bash", json!({"command": command}))));
    calls.extend(
        ["src/a.ts", "b.ts", "lib/src/a.ts", "c.md"].map(|name| writing("Write", &sandbox, name)),
    );
    calls.push(("Agent", json!({"description": "x", "prompt": "x"})));
    assert_same_choice(Host::Claude, &sandbox, &calls, || {
        Host::Claude.turn(&sandbox, &model(&calls))
    });
}

#[test]
fn codex_chooses_hooks_as_fire_does() {
    let sandbox = Sandbox::new();
    let patch = "*** Begin Patch\n*** Add File: a.txt\n+hi\n*** End Patch\n";
    let calls = [
        ("Bash", json!({"command": "ls"})),
        ("apply_patch", json!({"command": patch})),
    ];
    // Codex offers apply_patch only to a model that it knows.
    let flags = ["--model=gpt-5.5", "--dangerously-bypass-hook-trust", "hi"];
    assert_same_choice(Host::Codex, &sandbox, &calls, || {
        Codex(&sandbox).exec_with(&model(&calls), &flags)
    });
}

#[test]
fn gemini_chooses_hooks_as_fire_does() {
    let sandbox = Sandbox::new();
    let calls = [
        ("run_shell_command", json!({"command": "ls"})),
        writing("write_file", &sandbox, "a.txt"),
    ];
    assert_same_choice(Host::Gemini, &sandbox, &calls, || {
        Host::Gemini.turn(&sandbox, &model(&calls))
    });
}

/// Copilot CLI stops at the first refusal, so here the calls run. Each hook notes the tool's name as it is given it.
#[test]
fn copilot_chooses_hooks_as_fire_does() {
    let sandbox = Sandbox::new();
    let note = "tool=$(grep -oE '\"(tool_name|toolName)\":\"[^\"]*')\necho \"$1 <- $tool\" >>\"$(dirname \"$0\")/notes\"\n";
    sandbox.root.write("note.sh", note);
    let of_tools = [
        &TOOL_MATCHERS[1..],
        &["Ba.*", "create", "edit", "Edit", "task", "view|grep"],
    ]
    .concat();
    let few = ["Bash", "bash", "Edit", "edit", "create", "nothing"];
    let of_others = ["new", "nothing", "explore", "expl"];
    let mut events = json!({});
    #[rustfmt::skip]
    let tables: [(&[&str], &[&str]); 3] = [
        (&["PreToolUse", "preToolUse"], &of_tools),
        (&["PermissionRequest", "permissionRequest", "PostToolUse", "postToolUse"], &few),
        (&["SessionStart", "userPromptSubmitted", "Stop", "SubagentStart", "subagentStart", "SubagentStop"], &of_others),
    ];
    for (names, matchers) in tables {
        for event in names {
            let handler = |matcher: &&str| {
                let mut handler = noting(&sandbox, &format!("{event} {matcher}"));
                handler["matcher"] = (*matcher).into();
                handler
            };
            events[event] = matchers.iter().map(handler).collect();
        }
    }
    Host::Copilot.declare(&sandbox, &json!({"hooks": events}));

    let file = sandbox.project.join("a.txt");
    let task =
        json!({"name": "x", "prompt": "SUBAGENT", "agent_type": "explore", "description": "x"});
    let patch = "*** Begin Patch\n*** Add File: b.txt\n+hi\n*** End Patch\n";
    let copilot = Copilot(&sandbox);
    let calls = [
        Reply::shell("touch x"),
        Reply::tool("create", json!({"path": file, "file_text": "one"})),
        Reply::tool(
            "edit",
            json!({"path": file, "old_str": "one", "new_str": "two"}),
        ),
        Reply::tool("view", json!({"path": file})),
        Reply::tool("task", task),
    ];
    copilot.turn(&Model::new(calls).route("SUBAGENT", []));
    let session =
        copilot.turn_with_patches(&Model::new([Reply::tool("apply_patch", patch.into())]));
    let real = take_notes(&sandbox);
    assert!(real.len() > 60, "{real:?} in {session:?}");

    let fire = |event, flags: &[&str]| drop(Host::Copilot.fire(&sandbox, event, ".", flags));
    for tool in ["bash", "Write", "edit", "view", "task", "apply_patch"] {
        fire("PreToolUse", &["--tool", tool]);
        fire("postToolUse", &["--tool", tool]);
        if !["view", "task"].contains(&tool) {
            fire("PermissionRequest", &["--tool", tool]);
        }
    }
    // There were two sessions, and a subagent has a prompt and a stop of its own.
    for (event, times) in [
        ("SessionStart", 2),
        ("UserPromptSubmit", 3),
        ("agentStop", 3),
        ("SubagentStart", 1),
        ("SubagentStop", 1),
    ] {
        (0..times).for_each(|_| fire(event, &[]));
    }
    assert_same_notes(&real, &take_notes(&sandbox));
}
