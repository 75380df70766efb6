//! Which turns `guard stop` takes for dead.

use std::thread;

use super::*;

fn with(mut row: Value, pointer: &str, key: &str, value: impl Into<Value>) -> Value {
    row.pointer_mut(pointer).unwrap()[key] = value.into();
    row
}

/// Judges each transcript under a payload with no text. They run side by side, as the guard waits on most.
fn assert_verdicts(blocks: bool, transcripts: &[(&str, Vec<Value>)]) {
    thread::scope(|scope| {
        for (what, rows) in transcripts {
            scope
                .spawn(move || assert_eq!(Session::new(rows).blocks(&json!({})), blocks, "{what}"));
        }
    });
}

fn thinking(id: &str) -> Value {
    assistant(id, json!({"type": "thinking", "thinking": "hm"}))
}

fn host_retry() -> Value {
    user("[Your previous response had no visible output. Please continue.]")
}

fn codex(kind: &str, payload: Value) -> Value {
    json!({"type": kind, "payload": payload})
}

#[test]
fn the_payload_outranks_the_transcript() {
    assert!(Session::new(&[user("hi"), text("1", "Hello.")]).blocks(&says(&leaked_call())));
    assert!(!Session::new(&[leak("1"), user("and?")]).blocks(&says("Done.")));
    assert!(!Session::new(&[user("hi"), leak("1")]).blocks(&says("Done.")));
    assert!(Session::new(&[]).blocks(&with(
        says(&leaked_call()),
        "",
        "transcript_path",
        Value::Null
    )));
}

#[test]
fn dead_turns_are_found_in_the_transcript() {
    let output = codex("response_item", json!({"type": "function_call_output"}));
    let message =
        json!({"type": "message", "role": "assistant", "content": [{"text": leaked_call()}]});
    assert_verdicts(
        true,
        &[
            ("a leak", vec![user("hi"), leak("1")]),
            ("a leak, then thinking", vec![leak("1"), thinking("1")]),
            (
                "a leak, then a blank block",
                vec![leak("1"), text("1", " ")],
            ),
            (
                "null rows",
                vec![Value::Null, user("hi"), Value::Null, leak("1"), Value::Null],
            ),
            (
                "a row of a new type",
                vec![leak("1"), json!({"type": "novel"})],
            ),
            (
                "blank text",
                vec![text("1", "Earlier."), user("hi"), text("2", "\n")],
            ),
            (
                "no blocks",
                vec![
                    user("hi"),
                    with(text("1", ""), "/message", "content", json!([])),
                ],
            ),
            (
                "nothing after the host's retry",
                vec![text("1", "Earlier."), user("hi"), host_retry()],
            ),
            (
                "nothing from Codex",
                vec![output, codex("token_usage_record", json!({}))],
            ),
            ("a leak from Codex", vec![codex("response_item", message)]),
        ],
    );
}

#[test]
fn other_turns_without_text_may_end() {
    let stopped = |reason| with(text("1", ""), "/message", "stop_reason", reason);
    let summary = json!({"type": "system", "subtype": "stop_hook_summary"});
    let reasoning = codex("response_item", json!({"type": "reasoning"}));
    assert_verdicts(
        false,
        &[
            ("no rows", vec![]),
            (
                "an answer, then a blank block",
                vec![text("1", "Done."), text("1", " ")],
            ),
            (
                "thinking, then a blank block",
                vec![thinking("1"), json!({"type": "progress"}), text("1", "")],
            ),
            (
                "a server's tool",
                vec![assistant("1", json!({"type": "server_tool_use"}))],
            ),
            (
                "a subagent's leak",
                vec![text("1", "Done."), with(leak("2"), "", "isSidechain", true)],
            ),
            ("a refusal", vec![stopped("refusal")]),
            ("out of tokens", vec![stopped("max_tokens")]),
            (
                "an API error",
                vec![
                    host_retry(),
                    with(text("1", ""), "", "isApiErrorMessage", true),
                ],
            ),
            (
                "an interrupt",
                vec![host_retry(), user("[Request interrupted by user]")],
            ),
            ("an old leak", vec![leak("1"), user("and?")]),
            ("a leak that has been let through", vec![leak("1"), summary]),
            ("a tool that ends the turn", vec![user("hi"), tool_result()]),
            (
                "Codex's reasoning",
                vec![
                    user("hi"),
                    reasoning,
                    codex("token_usage_record", json!({})),
                ],
            ),
        ],
    );
}

#[test]
fn a_damaged_line_costs_only_itself() {
    let huge = format!("{}\n", user(&"x".repeat(1000))).replace('x', &"x".repeat(20_000));
    for before in [
        b"{\"type\":\"user\",\"a\":\"\xff\"}\n",
        "\u{feff}".as_bytes(),
        b"{\"ty\n",
        huge.as_bytes(),
    ] {
        let session = Session::new(&[]);
        session.add_bytes(before);
        session.add_bytes(format!("{}\r\n", leak("1")));
        assert!(session.blocks(&json!({})), "{}", before[..3].escape_ascii());
    }
    for rows in [vec![leak("1"), user("and?")], vec![leak("1")]] {
        let session = Session::new(&rows);
        session.add_bytes(r#"{"type":"assistant","message":{"id":"1","con"#);
        assert!(!session.blocks(&json!({})));
    }
}

#[test]
fn a_subagent_is_judged_by_its_own_transcript_and_a_compaction_not_at_all() {
    let session = Session::new(&[user("hi"), text("1", "Done.")]);
    let own = session.sandbox.root.write(
        "agent.jsonl",
        with(leak("2"), "", "isSidechain", true).to_string(),
    );
    let keys = json!({"hook_event_name": "SubagentStop", "agent_type": "writer", "agent_transcript_path": own});
    assert!(session.blocks(&keys));
    assert!(!session.blocks(&with(keys, "", "agent_type", "")));
    assert!(!session.blocks(&with(
        says(&leaked_call()),
        "",
        "hook_event_name",
        "StopFailure"
    )));
}

#[test]
fn gemini_repeats_a_leak_that_is_over() {
    let keys = json!({"hook_event_name": "AfterAgent", "prompt_response": leaked_call()});
    let row =
        |kind: &str, content: Value| json!({"type": kind, "content": content, "thoughts": []});
    let session = Session::new(&[]);
    assert!(session.blocks(&keys));
    session.add(&[row("gemini", leaked_call().into()), json!({"$set": {}})]);
    assert!(session.blocks(&keys));
    session.add(&[row("user", json!([{"text": "go on"}]))]);
    assert!(!session.blocks(&keys), "the request failed");
    session.add(&[
        row("user", json!([{"functionResponse": {}}])),
        row("gemini", json!([])),
    ]);
    assert!(session.blocks(&keys));
    assert_eq!(
        session.logged("signature"),
        ["stray-token+invoke", "stray-token+invoke", "empty-end_turn"]
    );
}

#[test]
fn a_payload_is_read_in_any_encoding_and_nonsense_is_allowed() {
    let session = Session::new(&[]);
    let run = |stdin: &[u8]| is_block(&session.sandbox.run_with_stdin(&["guard", "stop"], stdin));
    let payload = session.payload(&says(&leaked_call()));
    assert!(run(format!("\u{feff}{payload}\r\n").as_bytes()));
    assert!(run(&format!("\u{feff}{payload}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect::<Vec<_>>()));
    assert!(run(payload.replace("I will", r"\ud83d \\ud83d").as_bytes()));
    for nonsense in [
        "",
        "null",
        "[1]",
        "{",
        r#"{"transcript_path": 7, "last_assistant_message": {}}"#,
    ] {
        assert!(!run(nonsense.as_bytes()), "{nonsense}");
    }
    assert!(!session.blocks(&json!({"transcript_path": session.sandbox.root.as_str()})));
}

#[test]
fn a_mistyped_command_blocks_nothing_and_is_mentioned_once() {
    for args in [
        &["guard", "stop", "--obsrve"][..],
        &["guard", "stop", "--retries", "4"],
        &["guard", "stpo"],
        &["guard"],
    ] {
        let session = Session::new(&[]);
        let run = || {
            session
                .sandbox
                .run_with_stdin(args, session.payload(&says(&leaked_call())))
                .exits(0)
        };
        let answer = run()
            .prints("is set up wrongly")
            .prints(args[args.len() - 1])
            .json();
        assert_eq!(
            answer.as_object().unwrap().keys().collect::<Vec<_>>(),
            ["systemMessage"]
        );
        assert_eq!(run().stdout, "");
        assert_eq!(
            session
                .sandbox
                .home
                .join(".hookwright/failures")
                .read_dir()
                .unwrap()
                .count(),
            1
        );
    }
}

#[test]
fn help_describes_both_guards() {
    let sandbox = Sandbox::new();
    sandbox.run(&["--help"]).exits(0).prints("guard");
    sandbox
        .run(&["guard", "--help"])
        .exits(0)
        .prints("stop")
        .prints("write-scope");
    sandbox
        .run(&["guard", "stop", "-h"])
        .exits(0)
        .prints("hookwright guard stop")
        .prints("--retries");
    sandbox
        .run(&["help", "guard", "write-scope"])
        .exits(0)
        .prints("--policy");
}
