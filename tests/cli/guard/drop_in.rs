//! What stop-guard's users rely on: its flags, its variables and its log.

use super::*;

fn session_with(variable: &str, value: &str) -> Session {
    let mut session = Session::new(&[user("hi"), text("1", "")]);
    session.sandbox.set_env(variable, value);
    session
}

fn keys(line: &Value) -> Vec<&str> {
    line.as_object()
        .unwrap()
        .keys()
        .map(String::as_str)
        .collect()
}

#[test]
fn check_judges_stdin() {
    let check = |session: &Session, text: &str| {
        session
            .sandbox
            .run_with_stdin(&["guard", "stop", "--che"], text)
            .exits(0)
            .stdout
    };
    let (usual, other) = (
        Session::new(&[]),
        session_with("STOP_GUARD_TOKENS", " card ,"),
    );
    assert_eq!(
        check(&usual, &leaked_call()),
        "{\"leak\": true, \"signature\": \"stray-token+invoke\"}\n"
    );
    assert_eq!(
        check(&other, &leaked_call()),
        "{\"leak\": true, \"signature\": \"bare-invoke-element\"}\n"
    );
    assert_eq!(
        check(&usual, ""),
        "{\"leak\": false, \"signature\": null}\n"
    );
    assert!(!usual.sandbox.claude.exists(), "nothing is logged");
}

#[test]
fn scan_judges_the_last_message_of_a_file() {
    let sandbox = Sandbox::new();
    let scan = |file| sandbox.run(&["guard", "stop", "--scan", file]);
    let rows = format!("\u{feff}{}\r\n{}\r\n", leak("1"), user("and?"));
    for bytes in [
        rows.clone().into_bytes(),
        rows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ] {
        sandbox.project.write("é.jsonl", bytes);
        scan("é.jsonl")
            .exits(0)
            .prints(r#"{"path": "é.jsonl", "leak": true, "signature": "stray-token+invoke"}"#);
    }
    let missing = r#"{"path": "no", "leak": false, "signature": null, "error": "file not found"}"#;
    scan("no")
        .exits(1)
        .prints(missing)
        .complains("cannot read no");
    scan(".").exits(1).complains("not an ordinary file");
}

#[test]
fn self_test_version_and_misuse() {
    let sandbox = Sandbox::new();
    sandbox
        .run(&["guard", "stop", "--self-test"])
        .exits(0)
        .prints("[ok ] a bare call: leak=True")
        .prints("\n\n7/7 passed\n");
    sandbox
        .run(&["guard", "stop", "--version"])
        .exits(0)
        .prints(concat!("hookwright ", env!("CARGO_PKG_VERSION")));
    sandbox
        .run(&["guard", "stop", "--check", "--self-test"])
        .exits(3)
        .complains("cannot be used with");
}

#[test]
fn any_value_turns_a_switch_on() {
    let leak = says(&leaked_call());
    let disabled = session_with("STOP_GUARD_DISABLE", "0");
    assert!(!disabled.blocks(&leak) && !disabled.sandbox.claude.exists());
    assert!(session_with("STOP_GUARD_DISABLE", "").blocks(&leak));

    let unlogged = session_with("STOP_GUARD_NOLOG", "0");
    assert!(unlogged.blocks(&leak) && !unlogged.sandbox.claude.exists());

    let leaks_only = session_with("STOP_GUARD_NO_EMPTY_TURN", "0");
    assert!(!leaks_only.blocks(&json!({})) && leaks_only.blocks(&leak));

    session_with("STOP_GUARD_DEBUG", "0")
        .stop(&[], &leak)
        .complains("[stop-guard] block: stray-token+invoke");
}

#[test]
fn observing_logs_and_never_blocks() {
    let (by_variable, by_flag) = (session_with("STOP_GUARD_OBSERVE", "0"), Session::new(&[]));
    assert!(
        !by_variable.blocks(&json!({}))
            && !is_block(&by_flag.stop(&["--observe"], &says(&leaked_call())))
    );
    assert_eq!(
        [by_variable.logged("action"), by_flag.logged("action")],
        [["observe"]; 2]
    );
    assert_eq!(by_variable.logged("signature"), ["empty-end_turn"]);
}

#[test]
fn the_log_is_private_and_hashes_ids_unless_asked() {
    let session = Session::new(&[]);
    assert!(!session.blocks(&says("Done.")) && session.blocks(&says(&leaked_call())));
    let [line] = &session.log()[..] else {
        panic!("{:?}", session.log())
    };
    assert_eq!(
        keys(line),
        [
            "ts",
            "signature",
            "token",
            "action",
            "session",
            "transcript_id",
            "host",
            "version"
        ]
    );
    assert_eq!(
        [&line["token"], &line["session"]],
        ["count", "ba7816bf8f01"]
    );
    #[cfg(unix)] // File modes.
    {
        let file = session.sandbox.claude.join("stop-guard.log");
        assert_eq!(
            std::os::unix::fs::MetadataExt::mode(&file.metadata().unwrap()) & 0o777,
            0o600
        );
    }

    let open = session_with("STOP_GUARD_LOG_PATHS", "1");
    assert!(open.blocks(&says(&leaked_call())));
    let line = &open.log()[0];
    assert_eq!(
        keys(line)[..6],
        [
            "ts",
            "session_id",
            "transcript",
            "signature",
            "token",
            "action"
        ]
    );
    assert_eq!(
        [&line["session_id"], &line["transcript"]],
        ["abc", &open.transcript()]
    );
}

#[test]
fn the_log_can_be_moved_and_a_failed_write_only_warns() {
    let moved = session_with("STOP_GUARD_LOG", "logs/guard.log");
    assert!(moved.blocks(&says(&leaked_call())));
    assert_eq!(
        json_lines(&moved.sandbox.project.read("logs/guard.log")).len(),
        1
    );
    for unwritable in ["", "."] {
        let output = session_with("STOP_GUARD_LOG", unwritable).stop(&[], &says(&leaked_call()));
        assert!(
            output
                .prints("block")
                .stderr
                .starts_with("[stop-guard] WARNING: detection NOT logged")
        );
    }
}
